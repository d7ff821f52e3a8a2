apiVersion: v1
kind: Pod
metadata:
  generateName: victim-
spec:
  nodeName: node-{{Mod .Index .nodes}}
  priority: 0
  terminationGracePeriodSeconds: 0
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 1900m, memory: 500Mi}
