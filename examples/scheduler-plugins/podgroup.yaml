apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata:
  name: gang-{{.Index}}
spec:
  minMember: {{.gangSize}}
