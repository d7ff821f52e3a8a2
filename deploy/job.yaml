# One shard of "make nightly" in each pod. docs/ci.md says how to merge them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cyclebench-results
spec:
  # The shards run on different nodes.
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cyclebench-nightly
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # A finished Job is deleted after an hour, and can then be applied again. Its results stay on the claim.
  ttlSecondsAfterFinished: 3600
  # A shard that fails its gate has its answer, and must not stop the others.
  backoffLimitPerIndex: 0
  template:
    metadata:
      labels: {app.kubernetes.io/name: cyclebench}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      affinity:
        podAntiAffinity:
          # Two shards on one node would measure each other.
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: cyclebench}
      containers:
        - name: shard
          image: cyclebench
          imagePullPolicy: IfNotPresent
          env:
            # The Job's UID, so that each Job of this name has a directory of its own.
            - name: JOB
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
            - name: INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
            # The 3 is completions.
            - {name: SHARD, value: $(INDEX)/3}
            - {name: OUT, value: /results/$(JOB)/$(INDEX)}
          command: [make, nightly]
          # Whole cores with equal limits, which the kubelet's static CPU policy keeps for this pod alone.
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {cpu: "2", memory: 8Gi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: cyclebench-results}
