# Workloads for two of sigs.k8s.io/scheduler-plugins. They need --engine apiserver, and that
# module's config/crd/bases copied to crds/ beside this file.
- name: Gangs
  workloadTemplate:
    - {opcode: createAny, templatePath: crds/scheduling.x-k8s.io_podgroups.yaml}
    - {opcode: createNodes, countParam: $nodes}
    - opcode: createAny
      namespace: gangs
      templatePath: podgroup.yaml
      countParam: $gangs
      templateParams: {gangSize: $gangSize}
    - opcode: createPods
      namespace: gangs
      podTemplatePath: pod-gang.yaml
      countParam: $gangs
      countMultiplierParam: $gangSize
      templateParams: {gangSize: $gangSize}
      collectMetrics: true
  workloads:
    - name: 500Nodes
      params: {nodes: 500, gangs: 100, gangSize: 10}

- name: Quotas
  workloadTemplate:
    - {opcode: createAny, templatePath: crds/scheduling.x-k8s.io_elasticquotas.yaml}
    - {opcode: createNodes, countParam: $nodes}
    - {opcode: createAny, namespace: lender, templatePath: quota.yaml}
    - {opcode: createAny, namespace: borrower, templatePath: quota.yaml}
    # At 100m each, the last quarter of these pods borrows from the other quota.
    - {opcode: createPods, namespace: borrower, countParam: $pods, collectMetrics: true}
  workloads:
    - name: 500Nodes
      params: {nodes: 500, pods: 1000}
