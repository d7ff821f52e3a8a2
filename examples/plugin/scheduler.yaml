apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
  - plugins:
      multiPoint:
        enabled: [{name: Headroom}]
    pluginConfig:
      - name: Headroom
        args: {percent: 25}
