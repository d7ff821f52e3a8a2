apiVersion: v1
kind: Pod
metadata:
  name: waiting-{{.Index}}
spec:
  # The gate keeps it waiting, as a preemptor waits for its victims.
  schedulingGates: [{name: example.com/hold}]
  priority: 100
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 1, memory: 500Mi}
status:
  nominatedNodeName: node-{{.Index}}
