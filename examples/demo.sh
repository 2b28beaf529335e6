#!/bin/sh
# A demo of one run: sweep the simulated deployment under the sidecar, then process the capture.
# Run it as `srt-sim serve -- examples/demo.sh DIR`, which puts the --target and --gpus flags in SIM_JOB.
set -eu
export LOGS="$1" CONC_LIST="2 8 32 64"

srt-capture run $SIM_JOB --require-power --log-dir "$LOGS" -- sh -ec '
  for c in $CONC_LIST; do
    echo "simulated benchmark at concurrency $c"
    srt-capture window --result "$LOGS/results/c$c.json" -- \
      srt-sim client --concurrency "$c" --duration 6s --save-detailed --result "$LOGS/results/c$c.json"
  done'
echo
srt-process "$LOGS"
