// Command srt-sim runs the simulated deployment and its client, for the demo
// and for tests. It is not installed.
package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/atomicfile"
	"srtscope/internal/cli"
	"srtscope/internal/sim"
)

func main() {
	root := &cobra.Command{Use: "srt-sim", Short: "A simulated inference deployment"}
	root.AddCommand(serveCommand(), clientCommand())
	os.Exit(cli.Execute(context.Background(), root))
}

func clientCommand() *cobra.Command {
	var (
		url, path   string
		concurrency int
		duration    time.Duration
	)
	cmd := &cobra.Command{
		Use:   "client",
		Short: "Benchmark the simulated deployment at one concurrency",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if url == "" || path == "" || concurrency < 1 || duration <= 0 {
				return cli.Usagef("--url, --result, and a positive --concurrency and --duration are required")
			}
			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}, Timeout: time.Minute}
			result, err := sim.Benchmark(cmd.Context(), client, url, concurrency, duration)
			if err != nil {
				return err
			}
			dir := filepath.Dir(path)
			return errors.Join(os.MkdirAll(dir, 0o777), atomicfile.WriteJSON(path, dir, result))
		},
	}
	cmd.Flags().StringVar(&url, "url", os.Getenv("SIM_URL"), "the frontend")
	cmd.Flags().StringVar(&path, "result", "", "write the result to `FILE`")
	cmd.Flags().IntVar(&concurrency, "concurrency", 1, "requests in flight")
	cmd.Flags().DurationVar(&duration, "duration", 5*time.Second, "how long to send requests")
	return cmd
}
