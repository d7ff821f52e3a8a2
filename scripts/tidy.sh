#!/usr/bin/env bash
# Tidies go.mod. Kubernetes requires its staging modules at v0.0.0, which `go mod tidy`
# can only resolve through replaces; those would break `go install`, so they live in a copy.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp go.mod go.sum "$scratch"

kubernetes=$(awk '$1 == "k8s.io/kubernetes" {print $2}' go.mod)
staging=v0.${kubernetes#v1.}
upstream=$(go mod download -json "k8s.io/kubernetes@$kubernetes" | sed -n 's/.*"GoMod": "\(.*\)",/\1/p')
modules=$(awk '$2 == "v0.0.0" {print $1}' "$upstream")

for module in $modules; do
  go mod edit -replace "$module=$module@$staging" "$scratch/go.mod"
done
go mod tidy -modfile "$scratch/go.mod"
for module in $modules; do
  go mod edit -dropreplace "$module" -require "$module@$staging" "$scratch/go.mod"
done
cp "$scratch/go.mod" "$scratch/go.sum" .
# shellcheck disable=SC2086 # one argument for each module
go mod download $modules

# The example's module follows this one.
go vet -C examples/plugin -mod=mod ./...
