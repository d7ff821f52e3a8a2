# Measures Kubernetes master against a pinned release, and the variants against stock.
name: nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

env:
  # Changing it starts a new trend in the history.
  KUBE_BASE: v1.38.0

jobs:
  # Shards merge only if they measured the same commit.
  master:
    runs-on: ubuntu-latest
    outputs:
      commit: ${{ steps.kubernetes.outputs.commit }}
    steps:
      - id: kubernetes
        uses: actions/checkout@v7
        with:
          repository: kubernetes/kubernetes
          ref: master
          sparse-checkout: CHANGELOG
          persist-credentials: false

  measure:
    needs: master
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: kubernetes/kubernetes
          ref: ${{ needs.master.outputs.commit }}
          path: kubernetes
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
      - name: Measure
        run: make nightly
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          OUT: shards/${{ matrix.shard }}
          KUBE: kubernetes
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shards

  report:
    needs: [master, measure]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    # For the history's branch. No workflow that a pull request starts has this.
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
      # Without merge-multiple, a single artifact would be laid out differently from several.
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - name: Restore the history
        run: scripts/history-branch.sh restore
      - name: Merge the shards, and look for shifts
        run: |
          echo "Kubernetes master was at $MASTER." >> "$GITHUB_STEP_SUMMARY"
          make --silent nightly-report SHARDS=shards >> "$GITHUB_STEP_SUMMARY"
        env:
          MASTER: ${{ needs.master.outputs.commit }}
      # A run that fails the gate is saved too.
      - name: Save the history
        if: always() && github.ref_name == github.event.repository.default_branch
        run: scripts/history-branch.sh save
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: history
          path: results/history

  # The measured comparison with master leaves the variants out, so this job is what notices when master breaks them.
  variants-on-master:
    needs: master
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      WORKLOADS: builtin --label small
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: kubernetes/kubernetes
          ref: ${{ needs.master.outputs.commit }}
          path: kubernetes
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
      - run: make build
      - name: Verify tuned
        run: |
          read -ra workloads <<<"$WORKLOADS"
          bin/cyclebench verify "${workloads[@]}" --base kube=kubernetes --format markdown >> "$GITHUB_STEP_SUMMARY"

  slow-tests:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        target: [test-releases, test-workflows]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
      - run: make "$TARGET"
        env:
          TARGET: ${{ matrix.target }}
