apiVersion: v1
kind: Pod
metadata:
  generateName: passing-
spec:
  # It jumps the queue of measured pods, and leaves at once.
  priority: 100
  terminationGracePeriodSeconds: 0
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: 100m, memory: 500Mi}
