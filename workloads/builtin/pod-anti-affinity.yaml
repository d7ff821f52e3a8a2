apiVersion: v1
kind: Pod
metadata:
  generateName: apart-
  labels: &app
    app: apart-{{DivideInt .Index 50}}
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: *app}
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 100m, memory: 500Mi}
