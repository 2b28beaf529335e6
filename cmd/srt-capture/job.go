package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/launcher"
)

const jobHelp = `JOB tells where the servers are, and which GPUs they use. It is one of these:
  --target and --gpus flags     any servers, named one by one; these also add to the other forms
  --job FILE                    a job file, which lists the processes of any launcher
  --recipe FILE                 an srt-slurm recipe
  --tachometer FILE             the list that a running srt-slurm job wrote; add --recipe if you can
  nothing                       the variables that srt-slurm gives to a custom benchmark

The ROLE of a target is one of these:
  agg                           a server that does both prefill and decode, as a lone server does
  prefill, decode               a worker of a disaggregated deployment
  frontend                      a frontend or router before the workers
  host                          an exporter of a node's CPU power, or of its whole power

The LIST of --gpus is one of these:
  4,5 or GPU-8f6e5a1c,...       the node's indexes, or UUIDs
  job, or job:0,1               all the GPUs that the SLURM job holds on HOST, or its first two
  cuda:$CUDA_VISIBLE_DEVICES    whatever that variable holds inside the job`

func addJobFlags(cmd *cobra.Command, job *launcher.Job) {
	job.Getenv = os.Getenv
	job.Hostname, _ = os.Hostname() // it may be empty
	job.ShowJob = showJob

	flags := cmd.Flags()
	flags.StringArrayVar(&job.Targets, "target", nil,
		"scrape the metrics of one server, given as `ROLE=URL` (repeatable)")
	flags.StringArrayVar(&job.GPUs, "gpus", nil,
		"name the GPUs of one worker, as `ROLE=HOST:LIST`; give these in the order of --target (repeatable)")
	flags.StringArrayVar(&job.JobGPUs, "job-gpus", nil,
		"say which GPUs the job holds on some nodes, as in `NODES:4-7` (default from SLURM; repeatable)")
	flags.StringVar(&job.File, "job", "",
		"read the deployment from a job `FILE`")
	flags.StringVar(&job.Recipe, "recipe", "",
		"work the deployment out from an srt-slurm recipe `FILE`")
	flags.StringVar(&job.Tachometer, "tachometer", "",
		"take targets and GPUs from srt-slurm's tachometer_config.toml `FILE`")
	flags.StringVar(&job.Nodelist, "nodelist", "",
		"place the recipe on this `LIST` of nodes, such as gpu[01-04] (default from SLURM)")
	flags.StringVar(&job.Concurrencies, "concurrencies", "",
		"expect a window at each concurrency in `LIST`, such as 4,16,64, so that a missing one is noticed "+
			"(default $CONC_LIST, else $CONC, else the job's)")
	flags.BoolVar(&job.AllRanks, "all-ranks", false,
		"scrape every process of a tensor- or pipeline-parallel worker, not only the one that leads it")
	flags.IntVar(&job.RouterPort, "router-metrics-port", 0,
		fmt.Sprintf("scrape a router's metrics on this `PORT` (default the job's, else %d)", launcher.DefaultRouterPort))
	flags.IntVar(&job.MaxNodes, "max-nodes", launcher.DefaultMaxNodes,
		"refuse a nodelist of more than `N` nodes")
	cli.TitleFlags(cmd, "Flags that describe the job")
}
