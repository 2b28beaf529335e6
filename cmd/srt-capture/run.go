package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
	"srtscope/launcher"
)

// maxShards is far more than a job needs, and keeps a mistyped number from filling the log with missing shards.
const maxShards = 1024

func runCommand(exit *exitHandler) *cobra.Command {
	var (
		job     launcher.Job
		opts    sidecar.Options
		keyFile string
		shards  int
		tags    []string
	)
	cmd := &cobra.Command{
		Use:   "run JOB --log-dir DIR [flags] [-- COMMAND...]",
		Short: "Poll every target until the command ends, the duration passes or a signal comes",
		Long: `Poll every target, and append the bodies to raw_prometheus.jsonl in the log directory.

The run lasts until --duration, the end of COMMAND, or SIGINT or SIGTERM.
COMMAND runs whatever happens to the capture, and its exit status is kept.

` + jobHelp,
		Example: `  srt-capture run --target agg=http://localhost:8000 --tag max_num_seqs=32 --log-dir logs -- ./benchmark.sh
  srt-capture run --recipe recipe.yaml --require-power --log-dir logs -- ./sweep.sh`,
		Args: onlyAfterDash,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkRunFlags(opts, args); err != nil {
				return err
			}
			if err := leadShards(&opts, shards, args); err != nil {
				return err
			}

			opts.Power.On = opts.Power.On || opts.Power.Required
			job.Hurried = !opts.Power.On || opts.Shard.Index > 0
			plan, err := launcher.Plan(job)
			if _, wrongFlag := errors.AsType[launcher.FlagError](err); wrongFlag || (err != nil && len(args) == 0) {
				return cli.Usagef("%w", err)
			}

			opts.Scraper.APIKey, opts.KeyErr = readAPIKey(cmd, keyFile)
			if opts.KeyErr != nil && len(args) == 0 {
				return cli.Usagef("%w", opts.KeyErr)
			}

			opts.Tags, opts.TagErrs = cli.Tags(tags)
			opts.Plan = plan
			opts.PlanErr = err
			opts.Command = userCommand(args)
			opts.Logger = cli.Logger(cmd)
			opts.Scraper.WallClock = func() int64 { return time.Now().UnixNano() }
			opts.Finished = func(s sidecar.Summary) { printSummary(cmd.ErrOrStderr(), opts, s) }
			return exit.errorFor(sidecar.Run(opts))
		},
	}
	flags, s := cmd.Flags(), &opts.Scraper
	addJobFlags(cmd, &job)
	flags.StringVar(&s.Dir, "log-dir", "", "write the capture into `DIR` (required)")
	flags.StringArrayVar(&tags, "tag", nil, "say how the servers were set up, by `KEY=VALUE`; the key name names the run (repeatable)")
	flags.DurationVar(&s.Interval, "interval", time.Second, "time between scrapes; at least 500ms")
	flags.DurationVar(&opts.Duration, "duration", 0, "end the capture after this long")
	flags.BoolVar(&s.Compress, "compress", false, "store the bodies as a zstd stream")
	flags.DurationVar(&opts.WaitReady, "wait-ready", 0, "first wait this long for every frontend and worker, and exit 1 if one is missing")
	flags.Var(&opts.Shard, "shard", "scrape only share I of N, counted from 0")
	flags.IntVar(&shards, "shards", 1, "be shard 0 of `N`: the others start before COMMAND, and end with it")
	flags.DurationVar(&opts.ShardsWait, "shards-wait", time.Minute, "how long the other shards may take to start")
	flags.BoolVar(&opts.Attached, "attached", false, "record beside an srt-slurm job, and leave it the files that it may write")
	flags.BoolVar(&opts.Power.On, "power", false, "poll each node's GPU exporter, and write the power package")
	flags.BoolVar(&opts.Power.Required, "require-power", false,
		"--power; run COMMAND only once every GPU answers, and exit 3 if the package is invalid")
	addExporterFlags(cmd, &opts.Power, s, 30*time.Second)
	addRequestFlags(cmd, s, &keyFile)
	s.MaxQueue, s.MinFree = 256<<20, 1<<30
	flags.Var((*cli.Size)(&s.MaxQueue), "max-queue", "drop scrapes when this much is waiting for the disk")
	flags.Var((*cli.Size)(&s.MinFree), "min-free", "store no bodies while the disk has less free space")
	flags.Var((*cli.Size)(&s.MaxBytes), "max-bytes", "store no bodies once the capture is this large (default no limit)")
	return cmd
}

func checkRunFlags(opts sidecar.Options, command []string) error {
	s := opts.Scraper
	switch {
	case s.Dir == "":
		return cli.Usagef("--log-dir is required: it names the directory for the capture")
	case s.Interval < 0 || opts.Duration < 0 || opts.WaitReady < 0:
		return cli.Usagef("--interval, --duration and --wait-ready cannot be negative")
	case opts.Shard.Count > 0 && len(command) > 0:
		return cli.Usagef("--shard takes no COMMAND: start the shards in the background, and the benchmark beside them")
	case opts.Attached && (len(command) > 0 || opts.Power.Required):
		return cli.Usagef("--attached takes no COMMAND and no --require-power: the job runs its own client, and may own the power package")
	case s.Timeout <= 0 || s.PowerTimeout <= 0 || opts.Power.Wait <= 0 || s.MaxBody <= 0 || s.MaxQueue <= 0:
		return cli.Usagef("--timeout, --power-timeout, --power-wait, --max-body and --max-queue must be above 0")
	}
	return checkPowerPort(opts.Power.Port)
}

// leadShards makes the run shard 0, if --shards asks for several.
func leadShards(opts *sidecar.Options, shards int, command []string) error {
	switch {
	case shards < 1 || shards > maxShards || opts.ShardsWait <= 0:
		return cli.Usagef("expected a --shards from 1 to %d, and a --shards-wait above 0", maxShards)
	case shards == 1:
		return nil
	case len(command) == 0:
		return cli.Usagef("--shards needs a COMMAND: without one, give each shard its --shard I/N")
	}
	opts.Shard = sidecar.Shard{Count: shards}
	return nil
}
