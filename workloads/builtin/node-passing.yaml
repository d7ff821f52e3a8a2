apiVersion: v1
kind: Node
metadata:
  generateName: passing-
spec:
  # No pod lands on it, so none is lost when it goes.
  unschedulable: true
status:
  capacity: {cpu: "4", memory: 32Gi, pods: "110"}
