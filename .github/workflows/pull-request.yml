# Gates a pull request. For one of this repository's, tuned must be no slower than at the merge base.
# Run by hand, it gates one of Kubernetes' against the commit that it would be merged into.
name: pull request

on:
  pull_request:
  workflow_dispatch:
    inputs:
      pull:
        description: The number of a pull request to kubernetes/kubernetes
        type: number
        required: true

permissions:
  contents: read

jobs:
  tuned:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
      - run: make build
      - name: Gate
        run: scripts/pull-request.sh >> "$GITHUB_STEP_SUMMARY"
        env:
          BASE: origin/${{ github.base_ref }}
          OUT: run
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: run
          path: run

  kubernetes:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      WORKLOADS: builtin --match ^(Replicas|DistinctPods|TopologySpread)/5000Nodes$
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: kubernetes/kubernetes
          ref: refs/pull/${{ inputs.pull }}/merge
          path: kubernetes
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
      - run: make build
      - name: Gate
        run: |
          read -ra workloads <<<"$WORKLOADS"
          bin/cyclebench compare "${workloads[@]}" --base kube=kubernetes@HEAD^ --arm kube=kubernetes \
            --fail-over 3% --format markdown --out run >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: run
          path: run
