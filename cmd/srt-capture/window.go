package main

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
	"srtscope/schema"
)

func windowCommand() *cobra.Command {
	var (
		opts   sidecar.WindowOptions
		logDir string
		zone   cli.Zone
	)
	cmd := &cobra.Command{
		Use:   "window --concurrency N --result FILE [flags] [-- COMMAND...]",
		Short: "Mark the time in which a client ran one concurrency",
		Long: `Run one concurrency of a benchmark client, and write its window. Without COMMAND,
write the window of a result that is already there.

The bounds come from the result: that of InferenceX, AIPerf, vllm bench serve,
SGLang's bench_serving, TensorRT-LLM or sa-bench. The result is never edited.
The manual's page "Clients" has the whole list.`,
		Example: `  srt-capture window --concurrency 16 --result logs/results/c16.json -- \
      vllm bench serve --max-concurrency 16 --save-result --result-filename logs/results/c16.json`,
		Args: onlyAfterDash,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Dir = os.Getenv(schema.WindowDirVariable)
			if logDir != "" {
				opts.Dir = filepath.Join(logDir, schema.PowerDir, schema.WindowsDir)
			}
			switch {
			case opts.Concurrency < 1 || opts.ResultFile == "":
				return cli.Usagef("--result and a --concurrency of at least 1 are required")
			case opts.Dir == "":
				return cli.Usagef("%s is not set: run this under `srt-capture run`, or give the sidecar's --log-dir", schema.WindowDirVariable)
			}

			opts.Dir = filepath.Clean(opts.Dir)
			opts.BenchmarkType = os.Getenv(schema.BenchmarkTypeVariable)
			opts.Zone = cmp.Or(zone.Location, time.Local)
			opts.Client = userCommand(cmd, args)
			opts.Logger = cli.Logger(cmd)
			return exitFor(sidecar.RunWindow(opts))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&opts.Concurrency, "concurrency", 0, "the client's concurrency, `N` (required)")
	flags.StringVar(&opts.ResultFile, "result", "", "the `FILE` that the client writes its result to (required)")
	flags.StringVar(&logDir, "log-dir", "", "the `DIR` of a sidecar that runs in the background")
	flags.Var(&zone, "timezone", "zone of the result's times, if they name none (default local)")
	return cmd
}
