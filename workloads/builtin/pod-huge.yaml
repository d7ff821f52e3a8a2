apiVersion: v1
kind: Pod
metadata:
  generateName: huge-
spec:
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 9, memory: 500Mi}
