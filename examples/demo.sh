#!/bin/sh
# The demo: sweep the simulated deployment under the sidecar, then process the capture.
# `make demo` runs it under `srt-sim serve`, which sets SIM_JOB.
set -eu
logs=$1

srt-capture run $(echo "$SIM_JOB" | grep -o -- '--target [^ ]*') --log-dir "$logs" -- sh -c '
  for c in 2 8 32 64; do srt-sim client --concurrency "$c" --result "$0/results/c$c.json"; done' "$logs"
srt-process "$logs"
