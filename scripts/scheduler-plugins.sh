#!/usr/bin/env bash
# Links four plugins of sigs.k8s.io/scheduler-plugins as docs/plugins.md says, then measures and verifies
# each one alone. It leaves a run directory and its Markdown for each under OUT. ARGS adds flags to compare.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
out=${OUT:-$checkout/results/runs/$(date -u +%Y%m%d-%H%M%S)-plugins}
read -ra more <<<"${ARGS:-}"
mkdir -p "$out"
out=$(cd "$out" && pwd)
module=$(mktemp -d)
trap 'rm -rf "$module"' EXIT
cd "$module"

# A plugin author's module: it requires scheduler-plugins, and has that module's replace lines.
plugins=sigs.k8s.io/scheduler-plugins@v0.36.8
source=$(go mod download -json "$plugins" | sed -n 's/.*"Dir": "\(.*\)",/\1/p')
go mod init example.com/scheduler
go mod edit -require "$plugins"
sed -n '/^replace/,$p' "$source/go.mod" >>go.mod
mkdir -p cmd/cyclebench crds
awk '/^## Another release/ {found = 1} found && /^```$/ && printing {exit} printing {print} found && /^```go$/ {printing = 1}' \
  "$checkout/docs/plugins.md" >cmd/cyclebench/main.go
go mod edit -require github.com/cyclebench/cyclebench@v0.0.0 -replace "github.com/cyclebench/cyclebench=$checkout"
release_mod=$(go list -mod=mod -m -f '{{.GoMod}}' k8s.io/kubernetes)
go mod edit -replace "k8s.io/kube-openapi=$(awk '$1 == "k8s.io/kube-openapi" {print $1 "@" $2}' "$release_mod")"
go build -mod=mod -trimpath -tags kube136 ./cmd/cyclebench
cp "$checkout"/examples/scheduler-plugins/*.yaml .
cp "$source"/config/crd/bases/*.yaml crds

measure_plugin() {
  local others=() name
  for name in NodeResourcesAllocatable PodState Coscheduling CapacityScheduling; do
    [[ $name == "$1" ]] || others+=("without=$name")
  done
  local flags=("${@:2}" --base "$(IFS=, && echo "${others[*]}")" --format markdown)
  ./cyclebench compare "${flags[@]}" --arm "without=$1" --profile-samples 0 --out "plugin-$1" ${more[@]+"${more[@]}"} >"$out/plugin-$1.md"
  ./cyclebench verify "${flags[@]}" --arm tuned --out "plugin-$1-verify" >"$out/plugin-$1-verify.md"
  mv "plugin-$1" "plugin-$1-verify" "$out"
}
measure_plugin NodeResourcesAllocatable
measure_plugin PodState
measure_plugin Coscheduling workloads.yaml --match '^Gangs/' --engine apiserver
measure_plugin CapacityScheduling workloads.yaml --match '^Quotas/' --engine apiserver
