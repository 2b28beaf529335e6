package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"srtscope/internal/cli"
	"srtscope/internal/sim"
)

type clientOptions struct {
	sim.Load
	url, path string

	// The form of the result.
	detailed, noBounds, saBench bool
}

func clientCommand() *cobra.Command {
	var opts clientOptions
	cmd := &cobra.Command{
		Use:   "client",
		Short: "Benchmark the simulated deployment at one concurrency or request rate",
		Long: `Benchmark the simulated deployment at one concurrency or request rate, and write a result with the
keys of vllm bench serve. Run it under 'srt-sim serve'.`,
		Example: `  # Send 20 requests a second for five seconds
  srt-sim serve -- srt-sim client --rate 20 --duration 5s --result result.json

  # Under 'srt-capture run', record a window whose result does not tell when it ran
  srt-capture window --result c8.json -- srt-sim client --concurrency 8 --no-bounds --result c8.json`,
		Args: cobra.NoArgs,
		RunE: opts.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.url, "url", os.Getenv("SIM_URL"), "the frontend's `URL`; by default that of SIM_URL")
	flags.StringVar(&opts.path, "result", "", "write the result to `FILE` (required)")
	flags.IntVar(&opts.Concurrency, "concurrency", 0, "keep at most `N` requests in flight (default 1 without --rate, and else no limit)")
	flags.Float64Var(&opts.Rate, "rate", 0, "send `N` requests a second")
	flags.DurationVar(&opts.Duration, "duration", 5*time.Second, "send requests for this `TIME`")
	flags.IntVar(&opts.Requests, "requests", 0, "send at most `N` requests")
	flags.DurationVar(&opts.Pause, "pause", 0, "take this `TIME` to prepare each request, one at a time")
	flags.Uint64Var(&opts.Seed, "seed", 0,
		"draw the replies' lengths and the arrivals at random, from the seed `N` (default a fixed pattern)")
	flags.IntVar(&opts.FailEvery, "fail-every", 0, "make each `N`th request one that the frontend rejects")
	flags.BoolVar(&opts.detailed, "save-detailed", false, "write each request, with monotonic start_times, in place of wall-clock bounds")
	flags.BoolVar(&opts.noBounds, "no-bounds", false, "write only the duration, in place of wall-clock bounds")
	flags.BoolVar(&opts.saBench, "sa-bench", false, "write the result as srt-slurm's sa-bench does")
	return cmd
}

func (o *clientOptions) run(cmd *cobra.Command, _ []string) error {
	if o.url == "" || o.path == "" || o.Duration <= 0 {
		return cli.Usagef("--url, --result and a positive --duration are required")
	}
	if o.Concurrency < 0 || !(o.Rate >= 0) || o.FailEvery < 0 || o.Requests < 0 {
		return cli.Usagef("--concurrency, --rate, --requests and --fail-every cannot be negative")
	}
	if o.Concurrency == 0 && o.Rate == 0 {
		o.Concurrency = 1
	}

	const idleConnections = 1024
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: idleConnections}, Timeout: time.Minute}
	run, err := sim.Benchmark(cmd.Context(), client, o.url, o.Load)
	if err != nil {
		return err
	}

	switch {
	case o.detailed:
		return o.write(run.Detailed(monotonicZero()))
	case o.saBench:
		return o.write(run.SABench(time.Now()))
	case o.noBounds:
		return o.write(run.Summary())
	}
	return o.write(run.WithBounds())
}

// monotonicZero returns when the clock of Python's perf_counter was 0.
func monotonicZero() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has this clock
	return time.Now().Add(-time.Duration(now.Nano()))
}

func (o *clientOptions) write(result sim.Result) error {
	if err := os.MkdirAll(filepath.Dir(o.path), 0o777); err != nil {
		return err
	}

	file, err := os.Create(o.path)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(result), file.Close())
}
