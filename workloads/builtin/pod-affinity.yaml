apiVersion: v1
kind: Pod
metadata:
  generateName: together-
  labels: &app {app: together}
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: topology.kubernetes.io/zone
        labelSelector: {matchLabels: *app}
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 100m, memory: 500Mi}
