apiVersion: v1
kind: Pod
metadata:
  generateName: mixed-
spec:
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests: {cpu: "{{MultiplyInt 100 (AddInt 1 (Mod .Index 7))}}m", memory: "{{MultiplyInt 256 (AddInt 1 (Mod .Index 5))}}Mi"}
