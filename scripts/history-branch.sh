#!/usr/bin/env bash
# Keeps the nightly history on a branch of origin. "restore" checks it out into HISTORY, and "save"
# pushes the runs that were added there. The push is never forced, so no earlier run can be lost.
set -euo pipefail
history=${HISTORY:-results/history}
branch=${HISTORY_BRANCH:-benchmark-history}

case ${1:-} in
restore)
  # An error here must not be taken for a missing branch, so it ends the script.
  tip=$(git ls-remote origin "refs/heads/$branch")
  if [[ -n $tip ]]; then
    git fetch --depth 1 origin "refs/heads/$branch"
    git worktree add --detach "$history" FETCH_HEAD
  else
    git worktree add --detach --no-checkout "$history"
    git -C "$history" switch --orphan "$branch"
  fi
  ;;
save)
  cd "$history"
  if [[ ! -f .git ]]; then
    echo "$history is not a checkout of $branch: run '$0 restore' first" >&2
    exit 2
  fi
  # "cyclebench report" draws everything else again from these two files.
  find . \( -name run.json -o -name samples.txt \) ! -path '*/history/*' -exec git add --force {} +
  git diff --cached --quiet && exit
  git -c user.name=cyclebench -c user.email=cyclebench@users.noreply.github.com commit --quiet -m "Add the nightly run of $(date -u +%F)"
  git push origin "HEAD:refs/heads/$branch"
  ;;
*)
  echo "usage: $0 restore|save" >&2
  exit 2
  ;;
esac
