{{- $service := Mod .Index 20 -}}
apiVersion: v1
kind: Pod
metadata:
  generateName: service-{{$service}}-
  labels: &app
    app: service-{{$service}}
spec:
  topologySpreadConstraints:
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: *app}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: *app}
  containers:
  - name: app
    image: service-{{$service}}:1
    resources:
      requests:
        cpu: {{MultiplyInt 100 (AddInt 1 (Mod $service 4))}}m
        memory: {{MultiplyInt 256 (AddInt 1 (Mod $service 5))}}Mi
