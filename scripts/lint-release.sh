#!/usr/bin/env bash
# Runs the linter in $1 with the arguments that follow, under internal/withkube. The linter's own
# -tags and -mod flags would override those in GOFLAGS, so they are passed to it again.
set -euo pipefail
tags=${GOFLAGS##*-tags=}
exec "$1" run --build-tags "${tags%% *}" "${@:2}"
