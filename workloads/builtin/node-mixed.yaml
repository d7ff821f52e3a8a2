{{- $size := Mod .Index 4 -}}
apiVersion: v1
kind: Node
metadata:
  generateName: node-
status:
  capacity:
    cpu: "{{if eq $size 0}}4{{else if eq $size 1}}8{{else if eq $size 2}}16{{else}}64{{end}}"
    memory: {{if eq $size 0}}16{{else if eq $size 1}}64{{else if eq $size 2}}32{{else}}256{{end}}Gi
    pods: "110"
