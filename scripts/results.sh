#!/usr/bin/env bash
# Measures the published run again, on an otherwise idle machine. PARTS chooses among the functions below.
set -euo pipefail
cd "$(dirname "$0")/.."
published=results/published
mkdir -p results/runs "$published"
draft=results/runs/$(date -u +%Y%m%d-%H%M%S)-results
basic=(upstream --match '^SchedulingBasic/5000Nodes$')

cyclebench=bin/cyclebench
compare() { "$cyclebench" compare "${@:2}" --out "$draft/$1" --format markdown >"$draft/$1.md"; }
every_variant() {
  compare "$1-parts" "${@:2}" --budget 20s --profile-samples 0
  compare "$1-runners" "${@:2}" --budget 10s --profile-samples 0 --vary runner --arm tuned
}

basic() {
  # Profiles record where the program was.
  local cyclebench
  cyclebench=$(mktemp -d)/cyclebench
  go build -trimpath -o "$cyclebench" ./cmd/cyclebench
  compare basic "${basic[@]}" --arm tuned --precision 5% --budget 90s --profile-samples 1000
  rm -r "$(dirname "$cyclebench")"
  # report.html has flame graphs of its own, and report can draw pprof's large pages again.
  find "$draft/basic/profiles" \( -name '*.html' -o -name '*-diff.pprof' \) -delete
  perl -pi -e 's/(href="profiles[^"]*)\.html/$1.pprof/g' "$draft/basic/report.html"
}
small() { every_variant small builtin --label small; }
upstream() { every_variant upstream upstream --match '^(SchedulingBasic|TopologySpreading|SchedulingPodAffinity|SchedulingPodAntiAffinity)/500Nodes$'; }
stores() { compare stores "${basic[@]}" --vary store --precision 1% --budget 3m --profile-samples 0; }
control() { compare control builtin --match '^Affinity/100Nodes$' --arm store=syncmap --arm pool=chunked --precision 1% --budget 1m --profile-samples 0; }
decisions() { "$cyclebench" verify builtin --match '/100Nodes$|^Replicas/5000' --out "$draft/decisions" --format markdown >"$draft/decisions.md"; }
workers() { compare workers builtin --match '^Replicas/(100|5000)Nodes$' --vary parallelism=1,2,4,64 --budget 90s --profile-samples 0; }
precision() { compare precision "${basic[@]}" --arm stock --precision 1% --budget 5m --profile-samples 0; }
nightly() { OUT=$draft/nightly ARGS='--format markdown' make -s nightly >"$draft/nightly.md"; }
releases() {
  for release in v1.36.8 v1.37.4 v1.38.0; do
    compare "release-$release" --base "kube=$release" --arm tuned --precision 5% --budget 90s --profile-samples 0
  done
}
plugins() { OUT=$draft ARGS="--precision 3% --budget 1m" scripts/scheduler-plugins.sh; }
peer() { make -s peer ARGS='-runs 5' >"$draft/peer.txt"; }
sweep() { make -s sweep >"$draft/sweep.md"; }
# A check that misses is published too.
gate() { make -s known-answers ARGS="-run 'TwentySeeds|PlantedRegressions'" >"$draft/gate.txt" || true; }

for part in ${PARTS:-basic small upstream stores control decisions workers precision nightly releases plugins peer gate sweep}; do
  mkdir "$draft"
  "$part"
  # perf-dash's copies of the figures would be most of the size.
  find "$draft" -name 'BenchmarkPerfScheduling_*.json' -delete
  for made in "$draft"/*; do
    rm -rf "${published:?}/${made##*/}"
    mv "$made" "$published"
  done
  rmdir "$draft"
  echo "$part: done after $SECONDS s" >&2
done
