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

type runOptions struct {
	job     launcher.Job
	sidecar sidecar.Options
	keyFile string
	shards  int
	tags    []string
}

func runCommand(exit *exitHandler) *cobra.Command {
	var opts runOptions
	cmd := &cobra.Command{
		Use:   "run JOB --log-dir DIR [flags] [-- COMMAND...]",
		Short: "Record the servers' metrics, and perhaps GPU power, while a benchmark runs",
		Long: `Scrape the metrics of every server at each interval, and store the answers in a log directory.
With --power, record the power of the workers' GPUs too.

COMMAND is your benchmark. The capture ends with it, after --duration, or on SIGINT or SIGTERM.
A fault of the capture never stops COMMAND, and its exit status is kept. Only wrong usage,
--wait-ready and --require-power can keep it from starting.

` + jobHelp,
		Example: `  # Record one server while a script benchmarks it, and note how the server was set up
  srt-capture run --target agg=http://localhost:8000 --tag max_num_seqs=32 --log-dir logs \
    -- ./benchmark.sh

  # Record the power of its two GPUs too, which srt-dcgm serves on that node
  srt-capture run --target agg=http://localhost:8000 --gpus agg=localhost:0,1 --power \
    --log-dir logs -- ./benchmark.sh

  # In a SLURM job, wait for the servers of a recipe, and insist on valid power
  srt-capture run --recipe recipe.yaml --wait-ready 30m --require-power --log-dir logs -- ./sweep.sh

  # Watch a server for ten minutes, without a benchmark
  srt-capture run --target agg=http://localhost:8000 --duration 10m --compress --log-dir logs`,
		Args: onlyAfterDash,
		RunE: func(cmd *cobra.Command, command []string) error {
			prepared, err := opts.prepare(cmd, command)
			if err != nil {
				return err
			}
			return exit.errorFor(sidecar.Run(prepared))
		},
	}

	addJobFlags(cmd, &opts.job)
	opts.addRecordingFlags(cmd)
	opts.addPowerFlags(cmd)
	opts.addShardFlags(cmd)
	opts.addLimitFlags(cmd)
	return cmd
}

func (o *runOptions) addRecordingFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.sidecar.Scraper.Dir, "log-dir", "",
		"write the capture into `DIR` (required)")
	flags.StringArrayVar(&o.tags, "tag", nil,
		"record how the servers were set up, as `KEY=VALUE`; name=NAME names the run (repeatable)")
	flags.DurationVar(&o.sidecar.Scraper.Interval, "interval", time.Second,
		"the `TIME` between scrapes, at least 500ms")
	flags.DurationVar(&o.sidecar.Duration, "duration", 0,
		"end the capture after this `TIME`, such as 10m")
	flags.BoolVar(&o.sidecar.Scraper.Compress, "compress", false,
		"compress the stored answers with zstd")
	flags.DurationVar(&o.sidecar.WaitReady, "wait-ready", 0,
		"first wait up to `TIME` until every frontend and worker can serve, and exit 1 if one cannot")
	flags.BoolVar(&o.sidecar.Attached, "attached", false,
		"record into the log directory of a running srt-slurm job, and keep off the files that the job writes itself")
	cli.TitleFlags(cmd, "Flags for the recording")
}

func (o *runOptions) addPowerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.sidecar.Power.On, "power", false,
		"read the GPUs' power from an exporter on each node, and write it to power/, the power package")
	flags.BoolVar(&o.sidecar.Power.Required, "require-power", false,
		"like --power, but start COMMAND only once every GPU answers, and exit 3 if one does not or the power package ends invalid")
	addExporterFlags(cmd, &o.sidecar.Power, &o.sidecar.Scraper, 30*time.Second)
	cli.TitleFlags(cmd, "Flags for power")
}

func (o *runOptions) addShardFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&o.sidecar.Shard, "shard",
		"be one of N captures that share the targets, and scrape every Nth from number I, counted from 0")
	flags.IntVar(&o.shards, "shards", 1,
		"be shard 0 of `N`, and lead the others: COMMAND starts once they run, and they end with it")
	flags.DurationVar(&o.sidecar.ShardsWait, "shards-wait", time.Minute,
		"wait up to `TIME` for the other shards, and then start without them")
	cli.TitleFlags(cmd, "Flags that spread a large job over several captures")
}

func (o *runOptions) addLimitFlags(cmd *cobra.Command) {
	s := &o.sidecar.Scraper
	s.MaxQueue = 256 << 20
	s.MinFree = 1 << 30

	addRequestFlags(cmd, s, &o.keyFile)
	flags := cmd.Flags()
	flags.Var((*cli.Size)(&s.MaxQueue), "max-queue",
		"drop scrapes while `SIZE` of answers is waiting for the disk")
	flags.Var((*cli.Size)(&s.MinFree), "min-free",
		"store no answers while the disk has less than `SIZE` free")
	flags.Var((*cli.Size)(&s.MaxBytes), "max-bytes",
		"store no more answers once the capture has reached `SIZE` (default no limit)")
	cli.TitleFlags(cmd, "Flags for requests, memory and the disk")
}

// prepare returns an error only for wrong usage. With a command, a plan or a key that cannot be read
// is none: the sidecar warns of it, and the benchmark still runs.
func (o *runOptions) prepare(cmd *cobra.Command, command []string) (sidecar.Options, error) {
	opts := o.sidecar
	if err := checkRunFlags(opts, command); err != nil {
		return opts, err
	}
	if err := leadShards(&opts, o.shards, command); err != nil {
		return opts, err
	}
	opts.Power.On = opts.Power.On || opts.Power.Required

	o.job.Hurried = !opts.Power.On || opts.Shard.Index > 0
	opts.Plan, opts.PlanErr = launcher.Plan(o.job)
	_, wrongFlag := errors.AsType[launcher.FlagError](opts.PlanErr)
	if wrongFlag || (opts.PlanErr != nil && len(command) == 0) {
		return opts, cli.Usagef("%w", opts.PlanErr)
	}

	opts.Scraper.APIKey, opts.KeyErr = readAPIKey(cmd, o.keyFile)
	if opts.KeyErr != nil && len(command) == 0 {
		return opts, cli.Usagef("%w", opts.KeyErr)
	}

	opts.Tags, opts.TagErrs = cli.Tags(o.tags)
	opts.Command = userCommand(command)
	opts.Logger = cli.Logger(cmd)
	opts.Scraper.WallClock = func() int64 { return time.Now().UnixNano() }
	opts.Finished = func(s sidecar.Summary) { printSummary(cmd.ErrOrStderr(), opts, s) }
	return opts, nil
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
