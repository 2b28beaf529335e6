package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"srtscope/internal/child"
	"srtscope/internal/cli"
)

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
