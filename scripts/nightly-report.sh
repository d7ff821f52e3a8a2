#!/usr/bin/env bash
# Merges the shards of a nightly run, each a directory under SHARDS, into a new directory under HISTORY.
# SHARDS may also be the OUT of a single shard.
# It prints their reports and the history's as Markdown, and exits with the worst of their statuses.
set -uo pipefail
cyclebench=${CYCLEBENCH:-bin/cyclebench}
shards=${SHARDS:?the folder that holds the OUT of each shard}
history=${HISTORY:-results/history}
night=$history/$(date -u +%Y%m%d-%H%M%S)

statuses=()
directories=("$shards"/*/)
[[ ! -f $shards/parts.txt ]] || directories=("$shards"/)
parts=$(awk '!seen[$0]++' "${directories[@]/%/parts.txt}") || exit 2
for part in $parts; do
  printf '\n## %s\n\n' "$part"
  "$cyclebench" report "${directories[@]/%/$part}" --out "$night/$part" --format markdown 2>&1
  statuses+=($?)
done
printf '\n## history\n\n'
"$cyclebench" history "$history" --out "$night/history" --format markdown
exec "$(dirname "$0")/worst.sh" "${statuses[@]}" $?
