package workloads

// The objects of ops that name no file. Their figures are scheduler_perf's.
const (
	defaultNode = `
status:
  capacity: &room {cpu: "4", memory: 32Gi, pods: "110"}
  allocatable: *room
  phase: Running
  conditions: [{type: Ready, status: "True"}]
`
	defaultPod = `
metadata: {generateName: pod-}
spec:
  containers:
  - name: pause
    image: pause:3.10
    ports: [{containerPort: 80}]
    resources:
      requests: &size {cpu: 100m, memory: 500Mi}
      limits: *size
`
	defaultNamespace = `{}`
)
