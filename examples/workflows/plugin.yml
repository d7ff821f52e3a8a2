# Copy this into .github/workflows/ of a plugin's repository, once its default branch has the
# cmd/cyclebench and go.mod lines of docs/plugins.md. It fails a pull request that misuses CycleState
# or slows the scheduler by 3%. Set the repository variable CYCLEBENCH_REPOSITORY to where you keep cyclebench.
name: scheduler performance

on:
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # kube136 or kube137, if go.mod pins that release and its kube-openapi (see docs/plugins.md in cyclebench).
      TAGS: ""
      # A source and its flags, split at spaces. Choose pods that the plugin acts on, as with "--pod pod.yaml".
      WORKLOADS: builtin --match ^Replicas/5000Nodes$
    steps:
      # HEAD is the pull request merged into its target, and HEAD^ is that target.
      - uses: actions/checkout@v7
        with:
          path: plugin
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
          cache-dependency-path: "*/go.sum"
      - name: Gate
        working-directory: plugin
        run: |
          read -ra workloads <<<"$WORKLOADS"
          go build -mod=mod -trimpath -tags "$TAGS" -o ../program ./cmd/cyclebench
          ../program verify "${workloads[@]}" --format markdown --out ../runs/verify >> "$GITHUB_STEP_SUMMARY"
          ../program compare "${workloads[@]}" --base harness=.@HEAD^ --arm harness=. \
            --fail-over 3% --format markdown --out ../runs/compare >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: runs
          path: runs
