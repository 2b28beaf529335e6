#!/bin/bash
# Records an srt-slurm job from the login node, and leaves its recipe unchanged.
#
#   attach.sh JOBID [LOGDIR]
#
# It waits for the job to run, starts a GPU agent on each node and a sidecar on the client's, follows
# the job through requeues, and ends with it. Ctrl-C ends the recording, and the job goes on.
# JOBID is a job, or a task of an array such as 123_4. LOGDIR is by default the folder of the job's output.
#
#   RECIPE       the recipe (default the copy that srt-slurm keeps above LOGDIR)
#   CLIENT_NODE  the node of the client (default where the recipe puts it, else the batch node)
#   POWER_PORT   the agents' port (default 9411, since srt-slurm's own exporter takes 9401)
#   POLL         seconds between two questions to SLURM (default 5)
#
# srt-capture and srt-dcgm run only on the job's nodes, which find them by this PATH.
set -euo pipefail

for argument in "$@"; do
  case $argument in
    -h | --help) exec sed -n '2,/^set /s/^# \{0,1\}//p' "$0" ;; # the comment above
    -*) echo "attach.sh: $argument is no option here: see --help" >&2; exit 2 ;;
  esac
done

job=${1:?usage: attach.sh JOBID [LOGDIR]}
logs=${2:-}
export POWER_PORT=${POWER_PORT:-9411} POLL=${POLL:-5}

say() { echo "attach.sh: $*" >&2; }
fail() { say "$@"; exit 1; }

# Sets state, restarts, started and batch_node, and for each heterogeneous group an entry of ids, nodelists and sizes.
look_at_job() {
  local answer tries=0 id het_id nodelist size rest
  local fields='JobID:|,HetJobID:|,NodeList:|,NumNodes:|,State:|,RestartCnt:|,StartTime:|,BatchHost:'
  until answer=$(SLURM_TIME_FORMAT=%s squeue --noheader --states all --array --sort i --jobs "$job" --Format "$fields" 2>&1); do
    [[ $answer != *'Invalid job id'* ]] || { answer=; break; }
    ((++tries < 60)) || fail "SLURM does not answer: $answer"
    sleep "$POLL"
  done

  state=UNKNOWN ids=() nodelists=() sizes=()
  while IFS='|' read -r id het_id nodelist size rest; do
    [[ -n $rest ]] || continue
    if ((${#ids[@]} == 0)); then
      IFS='| ' read -r state restarts started batch_node <<<"$rest"
    elif [[ $het_id != [1-9]* ]]; then
      fail "$job is an array: attach to each task, as in ${job}_1"
    fi
    ids+=("$id") nodelists+=("$nodelist") sizes+=("$size")
  done <<<"$answer"
}

# Waits until the job runs, in another attempt than the one after $1 restarts. Fails if it ends first.
await_attempt() {
  while look_at_job; do
    case $state in
      RUNNING) [[ $restarts == "$1" ]] || return 0 ;;
      UNKNOWN | COMPLETED | CANCELLED | FAILED | TIMEOUT | NODE_FAIL | PREEMPTED | BOOT_FAIL | DEADLINE | OUT_OF_MEMORY) return 1 ;;
    esac
    sleep "$POLL"
  done
}

# Becomes a step in heterogeneous group $1, so call it in a subshell.
# With --overlap it takes nothing from the job's own steps.
# A signal to srun would kill its tasks outright, except SIGINT, which --disable-status passes on.
step() {
  local flags=(--jobid "${ids[0]}" --overlap --disable-status --export ALL --wait 0 --kill-on-bad-exit=0)
  ((${#ids[@]} == 1)) || flags+=(--het-group "$1")
  exec setsid srun "${flags[@]}" "${@:2}" </dev/null
}

group_of() {
  local group
  for group in "${!ids[@]}"; do
    if [[ $'\n'$(scontrol show hostnames "${nodelists[group]}")$'\n' == *$'\n'"$1"$'\n'* ]]; then
      echo "$group"
      return
    fi
  done
  fail "$1 is not a node of job $job"
}

# A step from outside lacks the variables of a batch script.
describe_job() {
  local group
  variables=("SLURM_RESTART_COUNT=$restarts" "SLURM_HET_SIZE=${#ids[@]}" "SLURM_JOB_NODELIST=${nodelists[0]}")
  variables+=("SLURM_JOB_ID_HET_GROUP_0=${ids[0]}")
  for group in "${!ids[@]}"; do
    variables+=("SLURM_JOB_NODELIST_HET_GROUP_$group=${nodelists[group]}")
  done
}

# Sets logs, and recipe and plan, which are empty without a recipe that can be planned.
find_files() {
  local file
  [[ -n $logs ]] || logs=$(dirname "$(scontrol show job "$job" | sed -n 's/^ *StdOut=//p' | sed -n 1p)")
  logs=$(realpath -m -- "$logs")

  # Of a recipe with variants, the one that runs is config_VARIANT.yaml.
  recipe=${logs%/*}/config.yaml
  for file in "${logs%/*}"/config_*.yaml; do
    [[ ! -e $file ]] || recipe=$file
  done
  recipe=$(realpath -m -- "${RECIPE:-$recipe}")

  if ! plan=$(step 0 --job-name srtscope-plan --nodes 1 --ntasks 1 env "${variables[@]}" srt-capture targets --json --recipe "$recipe"); then
    say "WARNING: $recipe gives no plan, so the targets must come from tachometer_config.toml"
    recipe='' plan=''
  fi
}

# Runs on the client's node. srt-slurm lists its targets once it has launched the servers, unless Tachometer is off.
record() {
  local logs=$1 recipe=$2 since=$3 flags=() list
  is_new() { [[ -s $1 && $(stat -c %Y "$1") -ge $since ]]; }
  find_list() {
    for list in "$logs"/{,telemetry/}tachometer_config.toml; do
      ! is_new "$list" || return 0
    done
    return 1
  }
  servers_answer() { [[ -n $recipe ]] && srt-capture targets --recipe "$recipe" --probe &>/dev/null; }
  until find_list || is_new "$logs/benchmark.out" || servers_answer; do
    sleep "$POLL"
  done

  [[ -z $recipe ]] || flags+=(--recipe "$recipe")
  if find_list; then
    if [[ -z $recipe ]] || srt-capture targets --recipe "$recipe" --tachometer "$list" >/dev/null; then
      flags+=(--tachometer "$list")
    else
      echo "attach.sh: WARNING: $list gives no plan, so the targets come from the recipe" >&2
    fi
  fi
  exec srt-capture run "${flags[@]}" --attached --power --power-port "$POWER_PORT" --log-dir "$logs"
}
export -f record

# A step gets the GPUs that its job asked for, and none that the job holds only through --exclusive.
# For such a job, this prints the flag that asks for those which every node of job $1 has.
gpu_flag() {
  scontrol show job --details "$1" | awk -v id="JobId=$1" '
    /^JobId=/ { ours = $1 == id }
    ours && /^ *TresPer[A-Za-z]+=.*gpu/ { asked = 1 }
    ours && /^ *Nodes=.* GRES=/ {
      gpus = 0
      for (rest = $0; match(rest, /[=,]gpu:[^(,]*\(IDX/); rest = substr(rest, RSTART + RLENGTH)) {
        words = split(substr(rest, RSTART, RLENGTH), word, ":")
        gpus += word[words]
      }
      if (fewest == "" || gpus < fewest) fewest = gpus
    }
    END { if (!asked && fewest > 0) print "--gres=gpu:" fewest }'
}

start_steps() {
  local node=$batch_node group gpus
  [[ ! $plan =~ \"client_node\":\ \"([^\"]+)\" ]] || node=${BASH_REMATCH[1]}
  node=${CLIENT_NODE:-$node}
  group=$(group_of "$node")
  say "recording job $job on $node into $logs, once its servers have been launched"

  # A requeued job still has the files of its earlier attempt.
  step "$group" --job-name srtscope-sidecar --nodes 1 --ntasks 1 --nodelist "$node" \
    env "${variables[@]}" bash -c 'record "$@"' - "$logs" "$recipe" "$((restarts > 0 ? started : 0))" &
  sidecar=$!

  [[ $plan != *'"wants_power": true'* ]] || return 0 # srt-slurm measures it
  for group in "${!ids[@]}"; do
    gpus=$(gpu_flag "${ids[group]}") || gpus=
    step "$group" --job-name srtscope-agents --nodes "${sizes[group]}" --ntasks "${sizes[group]}" --ntasks-per-node 1 ${gpus:+"$gpus"} \
      srt-dcgm --linger 5s --listen ":$POWER_PORT" &
  done
}

# The sidecar ends first, so that it gets its last readings. An srun that is only starting
# misses a signal, so that is sent every 2 s. After 30 s the step is killed.
end_steps() {
  local srun tenths
  trap '' INT TERM HUP
  for srun in $(jobs -rp); do
    for ((tenths = 0; tenths < 300; tenths++)); do
      ((tenths % 20)) || kill -INT "$srun" 2>/dev/null || true
      kill -0 "$srun" 2>/dev/null || continue 2
      sleep 0.1
    done
    kill -TERM "$srun" || true
  done
  trap 'exit 130' INT TERM HUP
}

[[ $job =~ ^[0-9]+(_[0-9]+)?$ ]] || fail "expected a job's id, such as 123 or 123_4, not $job"
attached=none
trap end_steps EXIT
trap 'exit 130' INT TERM HUP

say "waiting for job $job to run"
while await_attempt "$attached"; do
  attached=$restarts
  describe_job
  find_files
  start_steps

  status=0
  wait "$sidecar" || status=$?
  end_steps

  look_at_job
  if [[ $state == RUNNING && $restarts == "$attached" ]]; then
    fail "the sidecar ended with status $status, and job $job goes on without it"
  fi
done

[[ $attached != none ]] || fail "job $job is not pending or running: its state is $state"
captures=("$logs"/capture*.json)
[[ -e ${captures[0]} ]] || fail "job $job ended before anything was recorded"
say "job $job has ended. For its figures, run: srt-process $(printf %q "$logs")"
