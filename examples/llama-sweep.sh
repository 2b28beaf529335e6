#!/bin/bash
# Chooses between two configurations of a real llama-server, on a machine that needs no GPU.
#
#   llama-sweep.sh MODEL.gguf DIR
#
# For each number of slots (--parallel) it starts the server, and sweeps request rates with client.py into DIR/slots-N.
# The energy is SIMULATED. To measure it, start nvidia-smi in place of simulated-nvidia-smi.sh.
#
#   SLOTS       the configurations (default 1 4)
#   RATES       requests a second, in whole numbers (default 5 20)
#   REPEATS     the windows at each rate (default 3)
#   DURATION_S  for how long a window sends requests, in whole seconds (default 5)
#   TOKENS      the length of each reply (default 32)
#   SLO         the limit that the choice must meet (default ttft_p99<1s)
#   PORT        the server's port on 127.0.0.1 (default 8080)
#
# llama-server, python3, srt-capture and srt-process must be on PATH. tiny_model.py writes a model to try it with.
set -euo pipefail

for argument in "$@"; do
  case $argument in
    -h | --help) exec sed -n '2,/^set /s/^# \{0,1\}//p' "$0" ;; # the comment above
    -*) echo "llama-sweep.sh: $argument is no option here: see --help" >&2; exit 2 ;;
  esac
done

usage='usage: llama-sweep.sh MODEL.gguf DIR'
model=${1:?$usage}
dir=${2:?$usage}
slo=${SLO:-ttft_p99<1s}
port=${PORT:-8080}
power_log=$dir/simulated-gpu.csv

EXAMPLES=$(dirname "$0")
export EXAMPLES URL=http://127.0.0.1:$port
export RATES=${RATES:-5 20} REPEATS=${REPEATS:-3} DURATION_S=${DURATION_S:-5} TOKENS=${TOKENS:-32}

fail() {
  echo "llama-sweep.sh: $*" >&2
  exit 1
}

server_answers() {
  srt-capture targets --target "agg=$URL" --probe &>/dev/null
}

# start_server SLOTS LOGS sets server to the process's id.
start_server() {
  ! server_answers || fail "another server answers at $URL: set PORT to a free port"

  llama-server --model "$model" --parallel "$1" --metrics --host 127.0.0.1 --port "$port" &>"$2/server.log" &
  server=$!
  until server_answers; do
    kill -0 "$server" 2>/dev/null || fail "llama-server has ended: see $2/server.log"
    sleep 0.2
  done
}

# sweep LOGS runs under the sidecar, in a shell of its own.
sweep() {
  local client=(python3 "$EXAMPLES/client.py" --url "$URL" --tokens "$TOKENS")
  local rate repeat result

  "${client[@]}" --requests 4 --result /dev/null # the warm-up, outside any window

  for rate in $RATES; do
    for repeat in $(seq "$REPEATS"); do
      sleep 1 # so that no interval between two scrapes holds the tokens of two windows
      echo "$1: $rate requests a second, repeat $repeat"
      result=$1/results/rate$rate-$repeat.json
      srt-capture window --result "$result" -- \
        "${client[@]}" --rate "$rate" --requests $((rate * DURATION_S)) --result "$result"
    done
  done
}
export -f sweep

# The logger and the server end with this script, however that ends.
trap 'jobs -rp | xargs --no-run-if-empty kill' EXIT

mkdir -p "$dir"
"$EXAMPLES/simulated-nvidia-smi.sh" >>"$power_log" &

configurations=()
for slots in ${SLOTS:-1 4}; do
  logs=$dir/slots-$slots
  mkdir -p "$logs"

  start_server "$slots" "$logs"
  srt-capture run --target "agg=$URL" --interval 500ms --tag "parallel=$slots" --tag power=simulated --log-dir "$logs" -- \
    bash -ec 'sweep "$0"' "$logs"
  kill "$server"
  wait "$server" || true

  sleep 1 # the log needs a reading after the last window
  echo
  srt-process "$logs" --power-log "$power_log"
  echo
  configurations+=("slots-$slots=$logs")
done

srt-process report "${configurations[@]}" --slo "$slo" -o "$dir/report.html"
echo
echo "The energy below is simulated."
srt-process best "${configurations[@]}" --slo "$slo"
