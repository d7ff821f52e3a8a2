apiVersion: v1
kind: Pod
metadata:
  name: member-{{.Index}}
  labels:
    scheduling.x-k8s.io/pod-group: gang-{{DivideInt .Index .gangSize}}
spec:
  containers:
    - name: worker
      image: worker
      resources:
        requests: {cpu: 100m, memory: 500Mi}
