#!/bin/sh
# The demo of `make demo`: measure two configurations of the simulated deployment, and choose between them.
#
#   demo-campaign.sh DIR
#
# Both decode on four GPUs: tp2 as two workers of two, and tp4 as one worker of four.
# Their log directories are DIR/tp2 and DIR/tp4.
#
#   CONC_LIST  the concurrencies (default 4 8 16 32)
#   REPEATS    the windows at each (default 3)
#   SLO        the limit that the choice must meet (default tpot_p50<6ms)
#
# srt-sim, srt-capture and srt-process must be on PATH.
set -eu

for argument in "$@"; do
  case $argument in
    -h | --help) exec sed -n '2,/^set /s/^# \{0,1\}//p' "$0" ;; # the comment above
    -*) echo "demo-campaign.sh: $argument is no option here: see --help" >&2; exit 2 ;;
  esac
done

dir=${1:?usage: demo-campaign.sh DIR}
export CONC_LIST="${CONC_LIST:-4 8 16 32}"
export REPEATS="${REPEATS:-3}"
slo=${SLO:-tpot_p50<6ms}

# The warm-up brings the GPUs to each load's power, so that the first repeat is like the others.
# A 99th percentile needs 100 requests, and a steady load several for each user.
export SWEEP='
  for c in $CONC_LIST; do
    echo "$NAME: simulated benchmark at concurrency $c"
    srt-sim client --concurrency "$c" --duration 1s --result "$LOGS/warm-up.json"
    rm "$LOGS/warm-up.json"

    for repeat in $(seq "$REPEATS"); do
      result=$LOGS/results/c$c-$repeat.json
      srt-capture window --result "$result" -- srt-sim client --result "$result" --save-detailed \
        --concurrency "$c" --requests $((90 + 10 * c)) --duration 1m --seed "$repeat"
    done
  done'

# measure TP SERVERS runs in the background. `srt-sim serve` puts the --target and --gpus flags in SIM_JOB.
measure() {
  TP=$1 NAME=tp$1 LOGS=$dir/tp$1 srt-sim serve --decode-tp "$1" --listen "$2" -- sh -c '
    exec srt-capture run $SIM_JOB --require-power --tag "decode_tp=$TP" --log-dir "$LOGS" -- sh -ec "$SWEEP"' &
}

# The two share no port and no simulated GPU, so they can run at the same time.
front=frontend=127.0.0.1:0,prefill=127.0.0.1:0
decode=decode=127.0.0.2:0
measure 2 "$front,$decode,$decode"
tp2=$!
measure 4 "$front,$decode"
tp4=$!

# Ctrl-C does not stop what a script runs in the background.
trap 'kill "$tp2" "$tp4" 2>/dev/null; wait' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
wait "$tp2"
wait "$tp4"
trap - EXIT

for name in tp2 tp4; do
  echo
  srt-process "$dir/$name"
done

echo
set -- "tp2=$dir/tp2" "tp4=$dir/tp4" --slo "$slo" --gpu-hour 2.5 --kwh 0.12
srt-process report "$@" -o "$dir/report.html"
srt-process best "$@"
