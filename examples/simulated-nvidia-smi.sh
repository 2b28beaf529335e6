#!/bin/bash
# Prints the power log of one SIMULATED GPU, in the layout of nvidia-smi, until it is ended or its parent exits.
#
#   simulated-nvidia-smi.sh >simulated-gpu.csv &
#
# It is for trying `srt-process --power-log` on a machine without a GPU. It measures nothing:
# the GPU draws 300 W, give or take 3, whatever the machine does.
set -euo pipefail

for argument in "$@"; do
  case $argument in
    -h | --help) exec sed -n '2,/^set /s/^# \{0,1\}//p' "$0" ;; # the comment above
    -*) echo "simulated-nvidia-smi.sh: $argument is no option here: see --help" >&2; exit 2 ;;
  esac
done

echo '# SIMULATED by simulated-nvidia-smi.sh: these watts were not measured'
echo 'timestamp, index, uuid, name, power.draw [W]'

while kill -0 "$PPID" 2>/dev/null; do
  # Readings that never change would be taken for stale ones, and make the energy an estimate.
  watts=$((297 + RANDOM % 6)).$((RANDOM % 10))
  echo "$(date '+%Y/%m/%d %H:%M:%S.%3N'), 0, GPU-simulated-0, Simulated GPU, $watts W"
  sleep 0.25
done
