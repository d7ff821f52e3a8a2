apiVersion: v1
kind: Pod
metadata:
  generateName: daemon-
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchFields:
          - {key: metadata.name, operator: In, values: ["node-{{Mod .Index .nodes}}"]}
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 50m, memory: 100Mi}
