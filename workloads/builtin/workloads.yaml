# The built-in workloads. A plain node has room for 40 plain pods.
# The pods in the namespace "warmup" are of the same shape as the measured ones.

# Pods that are all alike and ask only for CPU and memory.
- name: Replicas
  workloadTemplate:
  - opcode: createNodes
    countParam: $nodes
  - opcode: createPods
    namespace: warmup
    countParam: $initPods
  - opcode: createPods
    namespace: measured
    countParam: $measurePods
    collectMetrics: true
  workloads: &sizes
  - name: 100Nodes
    labels: [small]
    params: {nodes: 100, initPods: 100, measurePods: 1000}
  - name: 1000Nodes
    labels: [medium]
    params: {nodes: 1000, initPods: 200, measurePods: 1000}
  - name: 5000Nodes
    labels: [large]
    params: {nodes: 5000, initPods: 500, measurePods: 1000}

# No two pods ask for the same, so nothing learnt from one pod holds for another.
- name: DistinctPods
  defaultPodTemplatePath: pod-distinct.yaml
  workloadTemplate:
  - opcode: createNodes
    countParam: $nodes
  - opcode: createPods
    namespace: warmup
    countParam: $initPods
    templateParams: {parity: 0}
  - opcode: createPods
    namespace: measured
    countParam: $measurePods
    templateParams: {parity: 1}
    collectMetrics: true
  workloads: *sizes

# Replicas that must spread evenly over three zones, and prefer to spread over nodes.
- name: TopologySpread
  defaultPodTemplatePath: pod-spread.yaml
  workloadTemplate: &replicasInZones
  - opcode: createNodes
    countParam: $nodes
    labelNodePrepareStrategy:
      labelKey: topology.kubernetes.io/zone
      labelValues: [zone-a, zone-b, zone-c]
  - opcode: createPods
    namespace: warmup
    countParam: $initPods
    # One batch for all, or each replica would get a "signature" label of its own.
    signatureBatchSize: &all 1000000
  - opcode: createPods
    namespace: measured
    countParam: $measurePods
    signatureBatchSize: *all
    collectMetrics: true
  workloads: *sizes

# Replicas that must all be in one of the three zones.
- name: Affinity
  defaultPodTemplatePath: pod-affinity.yaml
  workloadTemplate: *replicasInZones
  workloads: *sizes

# Apps of 50 replicas, no two of an app on one node.
- name: AntiAffinity
  defaultPodTemplatePath: pod-anti-affinity.yaml
  workloadTemplate: *replicasInZones
  workloads: *sizes

# Nodes of four sizes, and pods of 35.
- name: MixedNodes
  defaultPodTemplatePath: pod-mixed.yaml
  workloadTemplate:
  - &mixedNodes
    opcode: createNodes
    countParam: $nodes
    nodeTemplatePath: node-mixed.yaml
    labelNodePrepareStrategy:
      labelKey: topology.kubernetes.io/zone
      labelValues: [zone-a, zone-b, zone-c]
  - &warmUp {opcode: createPods, namespace: warmup, countParam: $initPods}
  - &measure {opcode: createPods, namespace: measured, countParam: $measurePods, collectMetrics: true}
  workloads: *sizes

# Each pod is made for one node.
- name: DaemonSet
  defaultPodTemplatePath: pod-daemon.yaml
  workloadTemplate:
  - &numberedNodes {opcode: createNodes, countParam: $nodes, nodeTemplatePath: node-numbered.yaml}
  - {<<: *warmUp, templateParams: {nodes: $nodes}}
  - {<<: *measure, templateParams: {nodes: $nodes}}
  workloads: *sizes

# A pod is nominated to every node, so each node is filtered twice, once on a cloned CycleState.
- name: Nominated
  workloadTemplate:
  - *numberedNodes
  - {opcode: createPods, namespace: waiting, countParam: $nodes, podTemplatePath: pod-nominated.yaml, skipWaitToCompletion: true}
  - {opcode: updateAny, namespace: waiting, countParam: $nodes, templatePath: pod-nominated.yaml}
  - *warmUp
  - *measure
  workloads: *sizes

# A node and a pod come and go, each every 20 ms.
- name: Churn
  workloadTemplate:
  - &plainNodes {opcode: createNodes, countParam: $nodes}
  - *warmUp
  - opcode: churn
    mode: recreate
    number: 5
    intervalMilliseconds: 20
    templatePaths: [node-passing.yaml, pod-passing.yaml]
  - *measure
  workloads: *sizes

# An extender filters and scores every pod.
- name: Extender
  schedulerConfigPath: extender.yaml
  workloadTemplate: [*plainNodes, *warmUp, *measure]
  workloads: &slowSizes
  - {name: 100Nodes, labels: [small], params: {nodes: 100, initPods: 50, measurePods: 200}}
  - {name: 1000Nodes, labels: [medium], params: {nodes: 1000, initPods: 50, measurePods: 200}}
  - {name: 5000Nodes, labels: [large], params: {nodes: 5000, initPods: 50, measurePods: 200}}

# No node is large enough, so every one is filtered for every pod.
- name: FitNowhere
  workloadTemplate: [*plainNodes, *warmUp, {<<: *measure, podTemplatePath: pod-huge.yaml}]
  workloads: *slowSizes

# Every node is full. Each pod tries evictions on many nodes, each with a clone of its CycleState.
- name: Preemption
  workloadTemplate:
  - *numberedNodes
  - &victims {opcode: createPods, namespace: victims, countParam: $nodes, podTemplatePath: pod-victim.yaml, templateParams: {nodes: $nodes}}
  - *victims
  - {<<: *measure, podTemplatePath: pod-urgent.yaml}
  workloads:
  - {name: 100Nodes, labels: [small], params: {nodes: 100, measurePods: 100}}
  - {name: 1000Nodes, labels: [medium], params: {nodes: 1000, measurePods: 200}}
  - {name: 5000Nodes, labels: [large], params: {nodes: 5000, measurePods: 200}}

# The replicas of 20 services of several sizes arrive mixed, on nodes of four sizes. Each service
# spreads over the zones, and has at most one replica on a node.
- name: Services
  defaultPodTemplatePath: pod-service.yaml
  workloadTemplate:
  - *mixedNodes
  - {<<: *warmUp, namespace: services}
  - {<<: *measure, namespace: services}
  workloads: *sizes
