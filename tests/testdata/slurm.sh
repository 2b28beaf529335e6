#!/bin/bash
# Runs a command beside a real SLURM of three nodes, gpu01 to gpu03, with 8 stand-in GPUs each: slurm.sh DIR COMMAND...
# It needs root. The daemons listen on every address, so all lives in namespaces that end with it.
set -euo pipefail
if [[ $$ != 1 ]]; then
  exec unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi
dir=$1
shift

ip link set lo up
ip address add 127.0.0.2/8 dev lo
printf '127.0.0.1 localhost %s\n127.0.0.11 gpu01\n127.0.0.12 gpu02\n127.0.0.13 gpu03\n' "$(hostname)" >"$dir/hosts"
mount --bind "$dir/hosts" /etc/hosts

head -c 128 /dev/urandom >"$dir/munge.key"
chmod 600 "$dir/munge.key"
munged --foreground --force --key-file "$dir/munge.key" --socket "$dir/munge" --pid-file "$dir/munge.pid" --seed-file "$dir/munge.seed" 2>"$dir/munge.log" &

export SLURM_CONF=$dir/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$dir/munge
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool-%n
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=gpu[01-03] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17003] CPUs=2 Gres=gpu:8
PartitionName=p Nodes=ALL Default=YES State=UP
END

for minor in {0..7}; do
  ln -s /dev/null "$dir/nvidia$minor"
done
echo "Name=gpu File=$dir/nvidia[0-7]" >"$dir/gres.conf"

await() {
  for _ in $(seq 600); do "$@" && return; sleep 0.1; done
  tail "$dir"/*.log >&2
  return 1
}
idle() { [[ $(sinfo --noheader --states idle --format %D 2>/dev/null) == 3 ]]; }

await test -S "$dir/munge"
slurmctld -D 2>"$dir/slurmctld.log" &
for node in gpu01 gpu02 gpu03; do
  slurmd -D -N "$node" 2>"$dir/$node.log" &
done
await idle
"$@"
