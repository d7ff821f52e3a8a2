# Copy this into .github/workflows/ of a Kubernetes fork. It fails a pull request that slows the
# scheduler by 3%. Set the repository variable CYCLEBENCH_REPOSITORY to where you keep cyclebench.
name: scheduler performance

on:
  pull_request:
    paths: [pkg/scheduler/**, staging/src/k8s.io/kube-scheduler/**, go.mod]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # A source and its flags, split at spaces. "upstream --match ..." takes the fork's own scheduler_perf workloads.
      WORKLOADS: builtin --match ^(Replicas|DistinctPods|TopologySpread)/5000Nodes$
    steps:
      # HEAD is the pull request merged into its target, and HEAD^ is that target.
      - uses: actions/checkout@v7
        with:
          path: kubernetes
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.CYCLEBENCH_REPOSITORY || 'cyclebench/cyclebench' }}
          path: cyclebench
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
          cache-dependency-path: cyclebench/go.sum
      - run: make -C cyclebench build
      - name: Gate
        run: |
          read -ra workloads <<<"$WORKLOADS"
          cyclebench/bin/cyclebench compare "${workloads[@]}" --base kube=kubernetes@HEAD^ --arm kube=kubernetes \
            --fail-over 3% --format markdown --out run >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: run
          path: run
