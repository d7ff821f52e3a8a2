name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # .ci/run installs Debian's packages as root. The tests of orphaned processes need an init.
    container:
      image: golang:1.27
      options: --init
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Build, lint and test
        run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
