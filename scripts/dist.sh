#!/usr/bin/env bash
# Makes an archive for each of PLATFORMS in dist/, with the program and its manual.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$(git describe --always --dirty)
mkdir -p dist
cd dist
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  name=cyclebench-$version-${platform/\//-}
  rm -rf "$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
    go build -trimpath -buildvcs=true -ldflags=-w -o "$name/cyclebench" ../cmd/cyclebench
  git -C .. archive HEAD README.md CHANGELOG.md 'docs/*.md' examples workloads/builtin results/README.md results/published | tar -x -C "$name"
  tar -czf "$name.tar.gz" "$name"
  rm -r "$name"
  echo "dist/$name.tar.gz"
done
