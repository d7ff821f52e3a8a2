#!/usr/bin/env bash
# The nightly comparisons, each in a run folder under OUT. It exits with the worst of their statuses.
# SHARD=i/n takes a part of the workloads, and ARGS adds flags.
# KUBE gates a checkout or release too, against KUBE_BASE or else the linked release.
set -uo pipefail
cyclebench=${CYCLEBENCH:-bin/cyclebench}
out=${OUT:-results/runs/$(date -u +%Y%m%d-%H%M%S)-nightly}
read -ra more <<<"${ARGS:-}"
recorded='^(Replicas|DistinctPods|TopologySpread)/5000Nodes$'
gated='^(Replicas|DistinctPods|TopologySpread|Affinity|MixedNodes|Services)/5000Nodes$'

statuses=()
mkdir -p "$out" || exit 2
compare() {
  # Listed first, so that the report misses a part that leaves no folder.
  echo "$1" >>"$out/parts.txt"
  "$cyclebench" compare builtin --shard "${SHARD:-0/1}" --out "$out/$1" --profile-samples 0 --budget 1m "${@:2}" ${more[@]+"${more[@]}"}
  statuses+=($?)
  [[ ${statuses[*]} != *130* ]] || exit 130
}

[[ -z ${KUBE:-} ]] || compare kube --match "$gated" ${KUBE_BASE:+--base "kube=$KUBE_BASE"} --arm "kube=$KUBE" --fail-over 3%
compare tuned --match "$gated" --arm tuned --fail-over 3%
compare parts --match "$recorded"
compare runners --match "$recorded" --vary runner
exec "$(dirname "$0")/worst.sh" "${statuses[@]}"
