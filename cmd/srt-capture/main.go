// Command srt-capture records the metrics and GPU power of an inference
// deployment while a benchmark runs.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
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

// userCommand describes what follows "--", and from now on catches the signals
// that are passed on to it.
func userCommand(args []string) child.Command {
	signals := child.CatchSignals()
	if len(args) == 0 {
		// A script starts `srt-capture run &` with SIGINT ignored, and may still end it by that.
		signal.Notify(signals, syscall.SIGINT)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed log must not end the run

	return child.Command{Args: args, Env: os.Environ(), Signals: signals, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
}

// onlyAfterDash refuses arguments that do not follow "--". It does not repeat
// them, since one may be a URL with a password.
func onlyAfterDash(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return cli.Usagef("an argument belongs to no flag: a command to run goes after --; see '%s --help'", cmd.CommandPath())
	}
	return nil
}
