#!/usr/bin/env bash
# Gates this checkout's tuned against tuned at its merge base with the commit BASE, and prints Markdown.
# OUT is the run directory, and ARGS adds flags. It exits as the gate does.
set -uo pipefail
cyclebench=${CYCLEBENCH:-bin/cyclebench}
out=${OUT:-results/runs/$(date -u +%Y%m%d-%H%M%S)-pull-request}
read -ra more <<<"${ARGS:-}"
merge_base=$(git merge-base HEAD "${BASE:-origin/main}") || exit 2

"$cyclebench" compare builtin --match '^(Replicas|DistinctPods|TopologySpread)/5000Nodes$' \
  --base "tuned,harness=.@$merge_base" --arm tuned,harness=. \
  --fail-over 3% --format markdown --out "$out" ${more[@]+"${more[@]}"}
status=$?
if [[ $status == 3 ]] && grep -q 'the trial protocols differ' "$out/run.json"; then
  printf '\nThe gate is skipped: this change and its merge base have different trial protocols.\n'
  exit 0
fi
exit "$status"
