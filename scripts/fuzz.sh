#!/usr/bin/env bash
# Runs each fuzzer for the given time, such as 30s, or number of inputs, such as 500x. Run it as `make fuzz`.
#
# `go test -fuzz` would compile every library again, with coverage counters, which takes minutes. Here only this module
# gets them, so the coverage of our own code guides the fuzzer.
set -euo pipefail
cd "$(dirname "$0")/.."
fuzztime=$1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

files=$(grep -rl --include='*_test.go' '^func Fuzz' .)
for dir in $(xargs dirname <<<"$files" | sort -u); do
  go test -c -gcflags='srtscope/...=-d=libfuzzer' -o "$work/test" "$dir"
  inputs=$(go env GOCACHE)/fuzz/$(go list "$dir")
  fuzzers=$("$work/test" -test.list '^Fuzz')
  for name in $fuzzers; do
    echo "$dir: $name"
    env -C "$dir" "$work/test" -test.run '^$' -test.fuzz "^$name\$" -test.fuzztime "$fuzztime" -test.fuzzcachedir "$inputs"
  done
done
