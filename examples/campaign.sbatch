#!/bin/bash
#SBATCH --job-name=srt-process
#SBATCH --cpus-per-task=2
#SBATCH --time=00:30:00
#
# Processes many runs across nodes. LIST has one log directory a line.
#
#   sbatch --array "1-$(wc -l <LIST)" campaign.sbatch LIST OUT
#
# Afterwards OUT/*/windows.parquet, and each other table, reads as one data set.
set -euo pipefail
dir=$(sed -n "${SLURM_ARRAY_TASK_ID}p" "$1" | tr -d '\r')
srt-process "$dir" --out "$2/run-$SLURM_ARRAY_TASK_ID"
