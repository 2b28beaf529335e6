#!/bin/bash
#SBATCH --job-name=benchmark
#SBATCH --nodes=3
#SBATCH --gpus-per-node=2
#SBATCH --exclusive
#SBATCH --time=02:00:00
#SBATCH --open-mode=append
#
# Measures a sweep of the recipe's concurrencies, with one GPU agent on each node.
#
#   sbatch benchmark.sbatch RECIPE CLIENT
#
# CLIENT is your script: it gets a concurrency, and the file to write its result to.
# With `vllm bench serve`, give --save-result --save-detailed.
#
# Set --nodes and --gpus-per-node to the recipe's. Steps get no GPU that the job holds only through --exclusive.
# Where SLURM wants --gres=gpu:N, write that in place of --gpus-per-node; where it manages no GPUs, remove the line.
#
#   LOGS        the log directory (default logs/JOBID); each task of an array needs its own
#   CONC_LIST   concurrencies, such as "4 16 64", in place of the recipe's
#   SHARDS      how many sidecars share the polling (default 1)
#   POWER_PORT  the agents' port (default 9401); jobs that share a node each need their own
# shellcheck disable=SC2329 # other shells call sweep and shard
set -euo pipefail
usage='usage: sbatch benchmark.sbatch RECIPE CLIENT'
export RECIPE=${1:?$usage} CLIENT=${2:?$usage}
export LOGS=${LOGS:-$PWD/logs/$SLURM_JOB_ID} SHARDS=${SHARDS:-1} POWER_PORT=${POWER_PORT:-9401}

# Start your deployment here, in the background, as RECIPE describes it.

sweep() {
  if [[ -z $SRTSCOPE_CONCURRENCIES ]]; then
    echo "WARNING: neither $RECIPE nor CONC_LIST lists concurrencies, so 4 and 16 are measured" >&2
  fi
  for c in ${SRTSCOPE_CONCURRENCIES:-4 16}; do
    srt-capture window --concurrency "$c" --result "$LOGS/results/c$c.json" -- \
      "$CLIENT" "$c" "$LOGS/results/c$c.json" || return
  done
}

# Shard 0 is the sidecar below, since SLURM may put task 0 on any node. The others end when that has finished.
shard() {
  ((SLURM_PROCID == 0)) || exec srt-capture run --recipe "$RECIPE" --wait-ready 30m --log-dir "$LOGS" --shard "$SLURM_PROCID/$SHARDS"
}
export -f sweep shard

# Starts a step that lasts until the job ends, at most. A signal to srun would kill
# its tasks outright, so setsid takes it out of reach of the signals to this script.
step() {
  setsid --fork srun --overlap --export ALL --wait 0 --kill-on-bad-exit=0 "$@" </dev/null
}

agent=(srt-dcgm --linger 5s --listen ":$POWER_PORT")

# In a heterogeneous job, srun means group 0 unless it is told another.
step --job-name agents --ntasks-per-node 1 --ntasks "$SLURM_JOB_NUM_NODES" "${agent[@]}"
for ((group = 1; group < ${SLURM_HET_SIZE:-1}; group++)); do
  nodes=SLURM_JOB_NUM_NODES_HET_GROUP_$group
  step --job-name agents --het-group "$group" --nodes "${!nodes}" --ntasks-per-node 1 --ntasks "${!nodes}" "${agent[@]}"
done

if ((SHARDS > 1)); then
  step --job-name shards --overcommit --distribution cyclic --ntasks "$SHARDS" \
    --nodes "$((SHARDS < SLURM_JOB_NUM_NODES ? SHARDS : SLURM_JOB_NUM_NODES))" bash -c shard
fi

# This sidecar collects the power and runs the client, so the two have one clock.
srt-capture run --recipe "$RECIPE" --wait-ready 30m --require-power --power-port "$POWER_PORT" \
  --shards "$SHARDS" --log-dir "$LOGS" -- bash -c sweep &
sidecar=$!

# On scancel, a requeue or the time limit, stay until the files are final: when this script ends, all is killed.
trap 'trap "" TERM; kill -TERM "$sidecar" || true; wait "$sidecar" || true; exit 143' TERM
status=0
wait "$sidecar" || status=$?
trap - TERM

srt-process "$LOGS" || ((status)) || status=1
if ((status)); then
  echo "The job fails with status $status. The reason is in the lines of srt-capture, CLIENT or srt-process above." >&2
fi
exit "$status"
