apiVersion: v1
kind: Node
metadata:
  name: node-{{.Index}}
status:
  capacity: {cpu: "4", memory: 32Gi, pods: "110"}
