# `make help` lists the targets. Go alone builds the binary; the rest need more, and say what.

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
FUZZTIME  ?= 30s
FUZZ_IN   ?= .
NFS_TESTS ?= ^TestCluster
# Further flags: for go test (such as -race), for the benchmark, and for the NFS lab.
TEST_FLAGS  ?=
BENCH_FLAGS ?=
LAB_FLAGS   ?= --timeout 3600

GO_BUILD    = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
NEED        = .ci/need
NPM         = npm --prefix web/ui
WITH_BINARY = CAIRN_BIN="$${CAIRN_BIN:-$(CURDIR)/bin/cairn-test}"
UI_TOOLS    = web/ui/node_modules/.package-lock.json

# Debian keeps haproxy and nginx there, and gives only root that folder.
export PATH := $(PATH):/usr/sbin

.NOTPARALLEL:
.PHONY: build ui test test-tools test-binary test-go test-ui lab test-nfs faults faults-nfs fuzz lint lint-go lint-ui \
	bench dist check-dist check-image check-deploy clean help

build: ## Build bin/cairn
	$(GO_BUILD) -o bin/cairn ./cmd/cairn

ui: $(UI_TOOLS) ## Build web/ui/dist, which is committed and embedded in the binary
	$(NPM) run build

$(UI_TOOLS): web/ui/package.json web/ui/package-lock.json
	@$(NEED) node npm
	$(NPM) ci --no-audit --no-fund

test: test-tools test-go test-ui ## Run all Go, UI and browser tests

test-tools:
	@$(NEED) go git git-lfs haproxy nginx node npm chromium litmus rclone libreoffice-writer libreoffice-calc python3-uno glewlwyd sqlite3

# Without it, each package of tests would link its own.
test-binary:
	go build -o bin/cairn-test ./cmd/cairn

# Most packages wait for real nodes much of the time, so four run at once. The linter does the vetting.
test-go: test-binary ## Run the Go tests
	$(WITH_BINARY) go test -count=1 -p 4 -vet=off -timeout 20m $(TEST_FLAGS) ./...

test-ui: $(UI_TOOLS) test-binary ## Run the UI's unit and browser tests
	$(WITH_BINARY) $(NPM) test

lab:
	@test -x "$(CAIRN_NFS_LAB)" || { echo 'Set CAIRN_NFS_LAB to a script that runs "SCRIPT [LAB_FLAGS] -- COMMAND"' \
		'on a machine where $$NFS_MOUNTS lists separate client mounts of one NFS export.' >&2; exit 1; }

# The lab is slow to compile in, so the node and the tests are built out here.
test-nfs: lab build ## Run the cluster tests with each node on its own NFS client (set CAIRN_NFS_LAB)
	go test -c -o bin/e2e.test ./cmd/cairn/e2e
	@bin/e2e.test -test.list '$(NFS_TESTS)' | grep -q '^Test' || { echo 'No test matches $(NFS_TESTS).' >&2; exit 1; }
	"$(CAIRN_NFS_LAB)" $(LAB_FLAGS) -- sh -c 'cd cmd/cairn/e2e && CAIRN_TEST_MOUNTS="$${NFS_MOUNTS:?}" \
		CAIRN_BIN="$(CURDIR)/bin/cairn" ../../../bin/e2e.test -test.v -test.run "$(NFS_TESTS)"'

faults: ## Run the long form of the fault suite
	CAIRN_FAULTS=long go test -count=1 -timeout 3h -v $(TEST_FLAGS) ./cmd/cairn/faults

faults-nfs: lab ## Cut off NFS clients, restart their server and count round trips (set CAIRN_NFS_LAB)
	CAIRN_NFS_LAB="$(abspath $(CAIRN_NFS_LAB))" go test -count=1 -timeout 3h -v -tags nfs -run '^TestNFS' $(TEST_FLAGS) ./cmd/cairn/faults

fuzz: ## Run every fuzz target under FUZZ_IN for FUZZTIME
	@targets=$$(git grep --untracked -oE '^func Fuzz[A-Za-z0-9_]*' -- '$(FUZZ_IN)/*_test.go' | sed 's/func //'); \
	test -n "$$targets" || { echo 'There is no fuzz target.' >&2; exit 1; }; \
	for target in $$targets; do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$${target#*:}\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x "./$$(dirname "$${target%:*}")" || exit; \
	done

lint: lint-go lint-ui ## Run all linters and the type checker

# Some files are built only with these tags, and some only without.
lint-go:
	@$(NEED) golangci-lint
	golangci-lint run
	golangci-lint run --build-tags faults,nfs $$(git grep -lE '^//go:build (faults|nfs)' | xargs -n1 dirname | sort -u | sed 's,^,./,')

lint-ui: $(UI_TOOLS)
	$(NPM) run lint
	$(NPM) run typecheck

bench: build ## Measure Cairn, and its peers if CAIRN_PEERS is set
	go run ./cmd/cairn-bench --binary bin/cairn $(BENCH_FLAGS)

dist: ## Build release archives for PLATFORMS in dist/
	rm -rf dist
	@for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=cairn-$(VERSION)-$$os-$$arch; \
		echo "dist/$$name.tar.gz"; \
		GOOS=$$os GOARCH=$$arch $(GO_BUILD) -o dist/$$name/cairn ./cmd/cairn && \
		cp -R $(wildcard README.md LICENSE*) docs dist/$$name && \
		tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name || exit; \
	done
	cd dist && shasum -a 256 *.tar.gz >SHA256SUMS

check-dist: ## Try this machine's archive in dist/, and go install of the last commit
	.ci/check-dist

check-image: ## Build the image with buildah on a debootstrap base, and try it (as root)
	.ci/check-image

check-deploy: ## Validate the compose files and the Kubernetes manifests
	.ci/check-deploy

clean: ## Remove what the other targets built
	rm -rf bin dist web/ui/test-results

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-13s %s\n", $$1, $$2 }' Makefile
