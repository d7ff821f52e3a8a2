apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: "32", memory: 64Gi, pods: "110"}}}
- {apiVersion: v1, kind: Node, metadata: {name: b}, status: {allocatable: {cpu: "16", memory: 32Gi, pods: "110"}}}
- apiVersion: v1
  kind: Pod
  metadata: {name: web, namespace: shop}
  spec: {nodeName: a, containers: [{name: web, image: web, resources: {requests: {cpu: 100m}}}]}
  status: {phase: Running}
