version: "2"
run:
  build-tags: [knownanswers, releases]
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      ignore-rules: [cancelled]
    depguard:
      rules:
        seam:
          files: ["!$test", "!**/internal/seam/*.go"]
          deny:
            - {pkg: reflect, desc: belongs in internal/seam}
            - {pkg: unsafe, desc: belongs in internal/seam}
        variants:
          files: ["!$test", "**/*_variants/*.go"]
          deny:
            - {pkg: github.com/cyclebench/cyclebench/internal, desc: variants know nothing of the harness}
  exclusions:
    rules:
      - {path: _variants/, text: underscore in package name}
      # Their declarations are documented once, in the files of the linked release.
      - {path: 'internal/kube/(kube13[67]|before138)\.go', text: should have comment}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
