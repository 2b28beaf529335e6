// Command srt-process turns what srt-capture recorded into Parquet tables,
// power verdicts and a report.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
)

func main() {
	paceCollector()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills

	root := processCommand()
	root.AddCommand(powerCommand(), exportCommand(), compareCommand())
	addUnlessDirectory(root, bestCommand(), os.Args[1:])
	addUnlessDirectory(root, metricCommand(), os.Args[1:])
	addUnlessDirectory(root, reportCommand(), os.Args[1:])
	addUnlessDirectory(root, statusCommand(), os.Args[1:])
	os.Exit(cli.Execute(ctx, root))
}

// addUnlessDirectory adds a command that the first release lacked. There, its name was a directory like
// any other, so it stays one if it exists, and the command line names nothing but directories.
func addUnlessDirectory(root, command *cobra.Command, args []string) {
	trial := processCommand()
	if trial.ParseFlags(args) == nil {
		dirs := trial.Flags().Args()
		isNoDir := func(path string) bool { return !isDir(path) }
		if slices.Contains(dirs, command.Name()) && !slices.ContainsFunc(dirs, isNoDir) {
			return
		}
	}
	root.AddCommand(command)
}
