// Command srt-capture records the metrics and GPU power of an inference
// deployment while a benchmark runs.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"srtscope/internal/child"
	"srtscope/internal/cli"
)

func main() {
	root := &cobra.Command{
		Use:     "srt-capture",
		Short:   "Record the metrics and GPU power of an inference deployment during a benchmark",
		Example: "  srt-capture run --target agg=http://localhost:8000 --log-dir logs -- ./benchmark.sh",
	}
	root.AddCommand(runCommand(), targetsCommand(), windowCommand())
	os.Exit(cli.Execute(context.Background(), root))
}

// userCommand describes what follows "--", and from now on catches the signals
// that are passed on to it.
func userCommand(cmd *cobra.Command, args []string) child.Command {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	if !signal.Ignored(syscall.SIGHUP) { // nohup must keep working
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed log must not end the run
	return child.Command{
		Args: args, Env: os.Environ(), Signals: signals,
		Stdin: os.Stdin, Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	}
}

// onlyAfterDash refuses arguments that do not follow "--". It does not repeat
// them, since one may be a URL with a password.
func onlyAfterDash(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return cli.Usagef("an argument belongs to no flag: a command to run goes after --; see '%s --help'", cmd.CommandPath())
	}
	return nil
}
