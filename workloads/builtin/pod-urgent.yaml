apiVersion: v1
kind: Pod
metadata:
  generateName: urgent-
spec:
  priority: 100
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 3, memory: 500Mi}
