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

func windowCommand(exit *exitHandler) *cobra.Command {
	var (
		opts   sidecar.WindowOptions
		labels []string
		zone   cli.Zone
	)
	cmd := &cobra.Command{
		Use:   "window --result FILE [--concurrency N] [--label KEY=VALUE]... [flags] [-- COMMAND...]",
		Short: "Mark the time of one run of a client",
		Long: `Run a benchmark client once, and record its window. Without COMMAND, record the
window of a result that is already there. Every call is a window, and none replaces another.

The load, the counts and the bounds come from the result: that of vllm bench serve,
SGLang's bench_serving, AIPerf, guidellm, InferenceX or sa-bench. The client may write
over its result or append to it, and it is never edited. COMMAND keeps its exit status.`,
		Example: `  srt-capture window --result logs/results/r8.json --label cache=warm -- \
      vllm bench serve --model MODEL --request-rate 8 \
        --save-result --save-detailed --result-filename logs/results/r8.json`,
		Args: onlyAfterDash,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch {
			case opts.ResultFile == "":
				return cli.Usagef("--result is required: it names the file that the client writes")
			case opts.Concurrency < 1 && cmd.Flags().Changed("concurrency"):
				return cli.Usagef("--concurrency must be at least 1: leave it out for a load that has none")
			}
			if opts.Labels, err = parseLabels(labels); err != nil {
				return err
			}
			if err := findDirs(&opts); err != nil {
				return err
			}

			opts.BenchmarkType = os.Getenv(schema.BenchmarkTypeVariable)
			opts.Zone = cmp.Or(zone.Location, time.Local)
			opts.Client = userCommand(args)
			opts.Logger = cli.Logger(cmd)
			return exit.errorFor(sidecar.RunWindow(opts))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.ResultFile, "result", "", "the `FILE` that the client writes its result to (required)")
	flags.IntVar(&opts.Concurrency, "concurrency", 0, "the client's concurrency, `N`, if its result has no load")
	flags.StringArrayVar(&labels, "label", nil, "tell this load from others like it by `KEY=VALUE` (repeatable)")
	flags.StringVar(&opts.LogDir, "log-dir", "", "the `DIR` of a sidecar that runs in the background")
	flags.Var(&zone, "timezone", "zone of the result's times, if they name none (default local)")
	return cmd
}

func parseLabels(pairs []string) (map[string]string, error) {
	labels, problems := cli.Pairs("--label", "cache=warm", pairs)
	if len(problems) > 0 {
		return nil, cli.Usagef("%w", problems[0])
	}
	return labels, nil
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
