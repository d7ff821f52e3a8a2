apiVersion: scheduling.x-k8s.io/v1alpha1
kind: ElasticQuota
metadata:
  name: quota
spec:
  min: {cpu: "75", memory: 1Ti}
  max: {cpu: "150", memory: 2Ti}
