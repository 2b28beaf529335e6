package main

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/powerwindow"
	"srtscope/internal/sidecar"
	"srtscope/schema"
)

type windowOptions struct {
	window sidecar.WindowOptions
	labels []string
	zone   cli.Zone
}

func windowCommand(exit *exitHandler) *cobra.Command {
	var opts windowOptions
	cmd := &cobra.Command{
		Use:   "window --result FILE [flags] [-- COMMAND...]",
		Short: "Run a benchmark client once, and record when it ran and what it measured",
		Long: `Run a benchmark client once, and record that run as a window: its start and end, its load and
its results. srt-process gives its figures for each window. Every call adds one, so to repeat a
load, call it again.

COMMAND is the client, and its exit status is kept. Without COMMAND, the window is made from a
result that is already there. Inside the benchmark of 'srt-capture run', the log directory is
found without --log-dir.

The result may be that of vllm bench serve, SGLang's bench_serving, AIPerf, guidellm, InferenceX
or sa-bench, or any JSON with vLLM's keys. What is needed of it is copied, so the client's next
run may write over it or append to it. The result itself is never edited.`,
		Example: `  # Measure one request rate; --save-detailed makes vLLM's client tell exactly when it ran
  srt-capture window --result result.json -- \
    vllm bench serve --model MODEL --request-rate 8 \
      --save-result --save-detailed --result-filename result.json

  # Keep a run with a warm cache from counting as a repeat of a cold one
  srt-capture window --result result.json --label cache=warm -- ./client.sh result.json

  # Record a client that does not write its load, beside a capture that runs in the background
  srt-capture window --log-dir logs --concurrency 16 --result c16.json -- ./client.sh c16.json`,
		Args: onlyAfterDash,
		RunE: func(cmd *cobra.Command, command []string) error {
			prepared, err := opts.prepare(cmd, command)
			if err != nil {
				return err
			}
			return exit.errorFor(sidecar.RunWindow(prepared))
		},
	}

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.window.ResultFile, "result", "",
		"the `FILE` that the client writes its result to (required)")
	flags.IntVar(&opts.window.Concurrency, "concurrency", 0,
		"take `N` as the client's concurrency, if its result does not give its load")
	flags.StringArrayVar(&opts.labels, "label", nil,
		"say what else sets this load apart, as `KEY=VALUE`; windows with other labels are not its repeats (repeatable)")
	flags.StringVar(&opts.window.LogDir, "log-dir", "",
		"the log directory `DIR` of a capture that runs in the background")
	flags.Var(&opts.zone, "timezone",
		"read the result's times in this `ZONE` if they name none, such as UTC or +02:00 (default local)")
	return cmd
}

// prepare returns an error only for wrong usage.
func (o *windowOptions) prepare(cmd *cobra.Command, command []string) (sidecar.WindowOptions, error) {
	opts := o.window
	switch {
	case opts.ResultFile == "":
		return opts, cli.Usagef("--result is required: it names the file that the client writes")
	case opts.Concurrency < 1 && cmd.Flags().Changed("concurrency"):
		return opts, cli.Usagef("--concurrency must be at least 1: leave it out for a load that has none")
	}

	labels, problems := cli.Pairs("--label", "cache=warm", o.labels)
	if len(problems) > 0 {
		return opts, cli.Usagef("%w", problems[0])
	}
	if err := findDirs(&opts); err != nil {
		return opts, err
	}

	opts.Labels = labels
	opts.BenchmarkType = os.Getenv(schema.BenchmarkTypeVariable)
	opts.Zone = cmp.Or(o.zone.Location, time.Local)
	opts.Client = userCommand(command)
	opts.Logger = cli.Logger(cmd)
	return opts, nil
}

// findDirs takes the log directory from --log-dir, else from `run`, else from srt-slurm.
func findDirs(opts *sidecar.WindowOptions) error {
	if opts.LogDir != "" {
		opts.PackageDir = filepath.Join(opts.LogDir, schema.PowerDir, schema.WindowsDir)
		return nil
	}

	inherited := os.Getenv(schema.WindowDirVariable)
	if inherited == "" {
		return cli.Usagef("%s is not set: run this under `srt-capture run`, or give the sidecar's --log-dir", schema.WindowDirVariable)
	}
	opts.PackageDir = filepath.Clean(inherited)
	opts.LogDir = cmp.Or(os.Getenv(schema.LogDirVariable), powerwindow.LogDirOf(opts.PackageDir))
	return nil
}
