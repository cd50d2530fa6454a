VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X smartconfig/shared/version.Version=$(VERSION)

# The binaries must run from rescue media with no libc, so everything is built and tested static.
export CGO_ENABLED := 0

.PHONY: build generate test race lint demo bench

build:
	go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./analyzer/cmd/sc ./recorder/cmd/scd-recorder

generate:
	go generate ./...

# A test that lacks a tool or a privilege skips, unless CI=true.
test:
	go test ./...

race:
	CGO_ENABLED=1 go test -race ./...

lint:
	scripts/lint.sh

demo: build
	@go run ./scripts/demo

# For one row: make bench ARGS='-rows first-snapshot -runs 3'
bench: build
	@go run ./scripts/bench $(ARGS)
