#!/usr/bin/env bash
# Exits with the worst of the statuses that it is given: bad usage, then a failure, then no answer.
for worst in 2 1 3; do
  [[ " $* " != *" $worst "* ]] || exit "$worst"
done
[[ $* =~ ^[0\ ]*$ ]]
