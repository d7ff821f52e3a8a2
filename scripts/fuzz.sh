#!/usr/bin/env bash
# Fuzzes each parser for FUZZTIME, or those named in TARGETS. An input that fails is kept under testdata/ as a test.
set -euo pipefail
cd "$(dirname "$0")/.."
for target in ${TARGETS:-internal/arm:FuzzExpand workloads:FuzzLoad workloads:FuzzCluster internal/diff:FuzzResults}; do
  package=${target%:*} name=${target#*:}
  # go test -fuzz would instrument all of Kubernetes too, which is slow and leads the search astray.
  go test -c -o "bin/$name.test" -gcflags='github.com/cyclebench/...=-d=libfuzzer' "./$package"
  (cd "$package" && "$OLDPWD/bin/$name.test" -test.run '^$' -test.fuzz "^$name\$" -test.fuzztime "${FUZZTIME:-10m}" \
    -test.fuzzminimizetime 10x -test.fuzzcachedir "$OLDPWD/bin/corpus")
done
