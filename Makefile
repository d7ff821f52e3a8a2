LINTER_VERSION := v2.16.0
LINTER := bin/golangci-lint-$(LINTER_VERSION)
ACTIONLINT := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
OTHER_RELEASES := v1.36.8 v1.37.4
# The packages that have files for those releases.
RELEASE_PACKAGES := ./internal/kube/... ./cyclestate_variants ./runner_variants

# The builds of kube= and patch= arms pass -trimpath, and share Go's cache only with builds that do too.
export GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS)) -trimpath

.PHONY: build compare test test-releases test-workflows bench flame lint tidy known-answers peer sweep fuzz dist nightly nightly-report results

build:
	go build -o bin/cyclebench ./cmd/cyclebench

# Every store and pool against stock. ARGS adds flags, as in ARGS='--vary pool'.
compare: build
	bin/cyclebench compare $(ARGS)

# The race detector needs a C compiler; without one the tests run unchecked for races.
# The API server has no tests of its own, and would take minutes to compile a second time.
test:
	go test $(if $(filter 1,$(shell go env CGO_ENABLED)),-race) -timeout 60m $$(go list ./... | grep -v /cmd/cyclebench-apiserver)

# Every supported release with its own workloads, and scheduler-plugins. Each release compiles for minutes,
# which is too slow for "make test" and "make lint".
test-releases: $(LINTER)
	for release in $(OTHER_RELEASES); do \
		go run ./internal/withkube $$release scripts/lint-release.sh $(LINTER) $(RELEASE_PACKAGES) || exit; \
		go run ./internal/withkube $$release go test ./internal/seam ./internal/trial ./parallel_variants $(RELEASE_PACKAGES) || exit; \
	done
	go test -p 1 ./internal/cli ./docs -tags releases -run '^TestRelease_' -count 1 -timeout 0 -v $(ARGS)

# The shell steps of the workflows and of the Dockerfile, most of which build the program again.
test-workflows:
	go test ./scripts -tags workflows -count 1 -timeout 0 $(ARGS)

BENCH ?= .
bench:
	go test ./bench -run '^$$' -bench '$(BENCH)' -benchmem -timeout 0 $(ARGS)

flame: build
	bin/cyclebench profile $(ARGS)

# Checks the method on this machine, which must be otherwise idle. It takes about an hour.
known-answers:
	go test -p 1 ./internal/experiment ./internal/cli ./scripts -tags knownanswers -run KnownAnswer -count 1 -timeout 0 -v $(ARGS)

# Their variables are at the top of the scripts.
nightly nightly-report results: build
	scripts/$@.sh

fuzz dist tidy:
	scripts/$@.sh

# scheduler_perf beside cyclebench, on an otherwise idle machine. ARGS='-h' lists the flags.
peer: build
	go run ./internal/peer $(ARGS)

# Times every interface, likewise.
sweep: build
	go run ./internal/sweep $(ARGS)

# The files of other releases get the linters that need no compiled dependencies; test-releases runs the rest.
lint: $(LINTER)
	$(LINTER) run ./...
	cd examples/plugin && ../../$(LINTER) run ./...
	for release in $(OTHER_RELEASES); do \
		go run ./internal/withkube $$release scripts/lint-release.sh $(LINTER) --fast-only $(RELEASE_PACKAGES) || exit; \
	done
	go run $(ACTIONLINT) .github/workflows/*.yml examples/workflows/*.yml

$(LINTER):
	GOBIN='$(CURDIR)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@
