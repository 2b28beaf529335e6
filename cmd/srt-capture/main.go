// Command srt-capture records the metrics and GPU power of an inference
// deployment while a benchmark runs.
package main

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"srtscope/internal/child"
	"srtscope/internal/cli"
	"srtscope/internal/patient"
)

const (
	// maxCores keeps the threads and memory of the runtime from growing with a node's hundreds of cores.
	maxCores = 4
	// lastLinesPatience is how long a log that nobody reads may delay the exit status.
	lastLinesPatience = 3 * time.Second
)

func main() {
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), maxCores))
	log := patient.NewWriter(os.Stderr)

	var exit exitHandler
	root := &cobra.Command{
		Use:   "srt-capture",
		Short: "Record the metrics and GPU power of an inference deployment during a benchmark",
		Long: `Record the metrics and GPU power of an inference deployment during a benchmark.

Start your benchmark under 'run', and each run of its client under 'window'. Both write into one
log directory, which srt-process turns into tables and a report.`,
		Example: `  # Check that a server's metrics can be read
  srt-capture targets --target agg=http://localhost:8000 --probe

  # Record that server while a script benchmarks it
  srt-capture run --target agg=http://localhost:8000 --log-dir logs -- ./benchmark.sh

  # In that script, mark each run of the client
  srt-capture window --result result.json -- ./client.sh result.json`,
	}
	root.SetErr(log)
	root.AddCommand(runCommand(&exit), targetsCommand(), windowCommand(&exit))

	code := cli.Execute(context.Background(), root)
	log.Flush(lastLinesPatience)
	if exit.byCtrlC {
		child.DieOfCtrlC()
	}
	os.Exit(code)
}
