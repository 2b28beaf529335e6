PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
COMMIT  ?= $(shell git rev-parse HEAD 2>/dev/null)
BIN     ?= bin
TESTFLAGS ?=

STAMP = -X srtscope/internal/buildinfo.version=$(VERSION) -X srtscope/internal/buildinfo.commit=$(COMMIT)
TAGS  = corpus,integration,spark,soak,bench

# RACE=1 builds the programs with the race detector, which needs cgo. `make test TESTFLAGS=-race` runs those.
ifdef RACE
BUILD  = go build -race -ldflags '$(STAMP)' -o $(BIN)/
STATIC = CGO_ENABLED=1
else
BUILD  = go build -trimpath -ldflags '-s -w $(STAMP)' -o $(BIN)/
STATIC = CGO_ENABLED=0
endif

# The headers in go-nvml mark calls as deprecated that its own bindings make.
export CGO_CFLAGS ?= -O2 -g -Wno-deprecated-declarations

.PHONY: build static agent install sim dist demo generate test test-scenarios test-corpus test-integration test-spark test-soak fuzz bench lint apidiff clean

build: static agent

static:
	$(STATIC) $(BUILD) ./cmd/srt-capture ./cmd/srt-process

agent:
	CGO_ENABLED=1 $(BUILD) ./cmd/srt-dcgm

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(BIN)/srt-capture $(BIN)/srt-process $(BIN)/srt-dcgm '$(DESTDIR)$(PREFIX)/bin'

sim:
	$(STATIC) $(BUILD) ./internal/sim/srt-sim

# Needs a C compiler for each architecture, such as aarch64-linux-gnu-gcc.
dist:
	VERSION='$(VERSION)' MAKE='$(MAKE)' scripts/dist.sh '$(or $(DIST),dist)'

demo: static sim
	rm -rf demo
	PATH='$(abspath $(BIN))':"$$PATH" examples/demo-campaign.sh demo

test:
	go test -count=1 -timeout 15m $(TESTFLAGS) ./...

# Rewrites the golden files and the generated pages of docs/. Read the diff before you commit it.
generate:
	go test -count=1 -run '^TestGolden' ./tests ./internal/client ./internal/engine ./internal/reason ./processor/internal/figure ./processor/internal/tables -update

# Runs each simulated scenario with SEEDS seeds. `make test` runs two.
test-scenarios:
	go test -count=1 -run 'Scenario' -timeout 1h ./processor -seeds $(or $(SEEDS),10)

# Checks against outside samples, in the folder that SRT_CORPUS names.
test-corpus:
	SRT_CORPUS='$(abspath $(SRT_CORPUS))' go test -count=1 -tags corpus -run '^TestCorpus' ./...

# Needs the programs that .ci/install provides; a missing one fails its test.
test-integration:
	go test -count=1 -tags integration -run '^TestIntegration' -timeout 15m $(TESTFLAGS) ./...

# Needs pyspark and Java: .ci/install pyspark
test-spark:
	go test -count=1 -tags integration,spark -run '^TestSpark' -v ./tests

test-soak:
	go test -count=1 -tags soak -run '^TestSoak' -timeout 30m -v ./tests

# Runs each fuzzer for FUZZTIME. `make test` runs their seeds.
fuzz:
	scripts/fuzz.sh $(or $(FUZZTIME),30s)

# BENCH selects by name. The reference capture is that of the log directory CAPTURE, else it comes from SRT_CORPUS, else it is synthetic.
bench:
	SRT_BENCH_CAPTURE='$(abspath $(CAPTURE))' SRT_CORPUS='$(abspath $(SRT_CORPUS))' \
	  go test -tags bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 1h ./tests

lint:
	go vet -tags $(TAGS) ./...
	golangci-lint run --build-tags $(TAGS) ./...
	biome ci --error-on-warnings
	tsc --project .

apidiff:
	scripts/apidiff.sh

clean:
	rm -rf bin dist demo
