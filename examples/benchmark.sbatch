#!/bin/bash
#SBATCH --job-name=benchmark
#SBATCH --nodes=3
#SBATCH --exclusive
#SBATCH --time=02:00:00
#
# Measures a sweep of concurrencies, with one GPU agent on each node.
#
#   sbatch benchmark.sbatch RECIPE CLIENT
#
# CLIENT is your script: it gets a concurrency, and the file to write its result to.
# Set SHARDS=3 to spread the polling over three nodes.
set -euo pipefail
export RECIPE=$1 CLIENT=$2
export LOGS=${LOGS:-$PWD/logs/$SLURM_JOB_ID} CONC_LIST=${CONC_LIST:-4 16} SHARDS=${SHARDS:-1}

# Start your deployment here, in the background, as RECIPE describes it.

sweep() {
  for c in $CONC_LIST; do
    srt-capture window --log-dir "$LOGS" --concurrency "$c" --result "$LOGS/results/c$c.json" -- \
      "$CLIENT" "$c" "$LOGS/results/c$c.json" || return
  done
}
export -f sweep

# A signal to srun itself would kill its tasks outright, so steps are ended by name.
end_step() {
  squeue --steps --noheader --jobs "$SLURM_JOB_ID" --format '%j %i' |
    awk -v name="$1" '$1 == name {print $2}' | xargs -r scancel --signal TERM
}

srun --job-name agents --overlap --ntasks-per-node 1 --ntasks "$SLURM_JOB_NUM_NODES" srt-dcgm &
agents=$!
trap 'end_step agents; wait "$agents" || true' EXIT

status=0
if ((SHARDS == 1)); then
  srt-capture run --recipe "$RECIPE" --wait-ready 30m --require-power --log-dir "$LOGS" -- bash -c sweep &
  sidecar=$!
  # On scancel or the time limit, stay until the files are final: when this script ends, all is killed.
  trap 'kill -TERM "$sidecar"; wait "$sidecar"; exit 143' TERM
  wait "$sidecar" || status=$?
else
  # Shard 0 collects the power. It runs on this node, and so has the client's clock.
  srun --job-name shards --overlap --nodes "$SHARDS" --ntasks "$SHARDS" bash -c 'exec srt-capture run \
    --recipe "$RECIPE" --wait-ready 30m --require-power --log-dir "$LOGS" --shard "$SLURM_PROCID/$SHARDS"' &
  sidecar=$!
  trap 'wait "$sidecar"; exit 143' TERM
  # Wait until every GPU has answered, and then give the other shards time for their first scrape.
  until grep -qs '"status": "running"' "$LOGS/power/manifest.json"; do
    kill -0 "$sidecar"
    grep -qs '"status": "failed"' "$LOGS/power/manifest.json" && exit 3
    sleep 1
  done
  sleep 3
  sweep || status=$?
  end_step shards
  wait "$sidecar" || status=$?
fi

srt-process "$LOGS"
exit "$status"
