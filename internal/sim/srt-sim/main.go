// Command srt-sim runs the simulated deployment and its client, for the demo
// and for tests. It is not installed.
package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
)

func main() {
	root := &cobra.Command{
		Use:     "srt-sim",
		Short:   "A simulated inference deployment",
		Example: "  srt-sim scenario batch-limit logs && srt-process logs",
	}
	root.AddCommand(serveCommand(), clientCommand(), scenarioCommand())
	os.Exit(cli.Execute(context.Background(), root))
}
