package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"srtscope/launcher"
)

const jobHelp = `JOB is --target and --gpus flags, --job FILE, --recipe FILE, or --tachometer FILE with or
without --recipe. Inside an srt-slurm custom benchmark it can be left out. --target adds to
any other form.

The LIST of --gpus is one of these:
  4,5 or GPU-8f6e5a1c,...       the node's indexes, or UUIDs
  job, or job:0,1               all the GPUs that the job holds on HOST, or its first two
  cuda:$CUDA_VISIBLE_DEVICES    whatever that variable holds inside the job`

func addJobFlags(cmd *cobra.Command, job *launcher.Job) {
	job.Getenv = os.Getenv
	job.Hostname, _ = os.Hostname() // it may be empty
	job.ShowJob = showJob

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&job.Targets, "target", nil,
		"scrape `ROLE=URL`; ROLE is frontend, prefill, decode, agg, or host for CPU and node power (repeatable)")
	flags.StringArrayVar(&job.GPUs, "gpus", nil,
		"`ROLE=HOST:LIST`: the GPUs of each --target worker, in the same order (repeatable)")
	flags.StringArrayVar(&job.JobGPUs, "job-gpus", nil,
		"`NODES:4-7`: the GPUs that the job holds on those nodes (default from SLURM; repeatable)")
	flags.StringVar(&job.File, "job", "", "read the deployment from a job `FILE`")
	flags.StringVar(&job.Recipe, "recipe", "", "work the deployment out from an srt-slurm recipe `FILE`")
	flags.StringVar(&job.Tachometer, "tachometer", "", "take targets and GPUs from srt-slurm's tachometer_config.toml `FILE`")
	flags.StringVar(&job.Nodelist, "nodelist", "", "the recipe's nodes, a `LIST` such as gpu[01-04] (default from SLURM)")
	flags.StringVar(&job.Concurrencies, "concurrencies", "", "the `LIST` that the client will run (default CONC_LIST, CONC, or the job's)")
	flags.BoolVar(&job.AllRanks, "all-ranks", false, "scrape tensor- and pipeline-parallel followers too")
	flags.IntVar(&job.RouterPort, "router-metrics-port", 0,
		fmt.Sprintf("`PORT` of a router's metrics (default the job's, else %d)", launcher.DefaultRouterPort))
	flags.IntVar(&job.MaxNodes, "max-nodes", launcher.DefaultMaxNodes, "refuse a nodelist of more than `N` nodes")
}
