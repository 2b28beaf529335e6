#!/bin/sh
# Records one run of the simulated deployment, at 16 and at 32 users.
#
#   simulated-run.sh DIR TAG [FLAGS OF srt-sim serve]
#
#   DURATION  how long each load runs (default 5s)
#
# The runs in simulated-runs.tar.gz, which the manual reads, were recorded like this, and their captures then compressed with zstd:
#
#   for repeat in 1 2 3; do
#     sh simulated-run.sh runs/main-$repeat max_num_seqs=default
#     sh simulated-run.sh runs/branch-$repeat max_num_seqs=8 --fault batch-limit
#     sh simulated-run.sh runs/wide-$repeat decode_tp=4 --decode-tp 4
#   done
#   for name in batch-limit overload stray-traffic; do
#     srt-sim scenario $name scenarios/$name
#   done
#
# srt-sim and srt-capture must be on PATH.
set -eu

for argument in "${1:-}" "${2:-}"; do
  case $argument in
    -h | --help) exec sed -n '2,/^set /s/^# \{0,1\}//p' "$0" ;; # the comment above
    -*) echo "simulated-run.sh: $argument is no option here: see --help" >&2; exit 2 ;;
  esac
done

export LOGS="${1:?usage: simulated-run.sh DIR TAG [FLAGS]}"
export TAG="${2:?usage: simulated-run.sh DIR TAG [FLAGS]}"
export DURATION="${DURATION:-5s}"
shift 2

# The pause keeps one load's tokens out of the next one's scrapes.
export SWEEP='
  for users in 16 32; do
    srt-capture window --result "$LOGS/result.json" -- \
      srt-sim client --concurrency "$users" --duration "$DURATION" --result "$LOGS/result.json"
    sleep 2
  done'

srt-sim serve "$@" -- sh -c 'srt-capture run $SIM_JOB --power --tag "$TAG" --log-dir "$LOGS" -- sh -ec "$SWEEP"'
