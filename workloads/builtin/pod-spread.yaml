apiVersion: v1
kind: Pod
metadata:
  generateName: spread-
  labels: &app {app: spread}
spec:
  topologySpreadConstraints:
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: *app}
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: *app}
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 100m, memory: 500Mi}
