apiVersion: v1
kind: Pod
metadata:
  generateName: distinct-
spec:
  containers:
  - name: app
    image: pause:3.10
    resources:
      requests:
        cpu: {{AddInt 51 (Mod .Index 50)}}m
        # Even for the warm-up and odd for the measured pods, so that the two never meet.
        memory: {{AddInt 262144 (MultiplyInt 2 .Index) .parity}}Ki
