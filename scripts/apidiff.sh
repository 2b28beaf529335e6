#!/usr/bin/env bash
# Fails if the exported Go API has changed in a way that breaks a program written against a release.
set -euo pipefail
cd "$(dirname "$0")/.."

log=$(mktemp)
trap 'rm -f "$log"' EXIT

for released in testdata/*/api.zip; do
  # apidiff exits 0 whatever it finds, and names each internal package on standard error.
  if ! breaks=$(apidiff -m -incompatible "$released" srtscope 2>"$log"); then
    cat "$log" >&2
    exit 1
  fi
  if [[ -n $breaks ]]; then
    printf 'The exported API no longer fits %s. Keep the old name, as a wrapper if need be:\n%s\n' "$released" "$breaks" >&2
    exit 1
  fi
done
