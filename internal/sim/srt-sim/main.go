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
		Use:   "srt-sim",
		Short: "A simulated inference deployment",
		Long: `A simulated inference deployment with a client of its own, for trying srtscope without a GPU. Its
figures come from formulas, and say nothing about real hardware.`,
		Example: `  # Record a simulated run that reaches its batch limit, and process it
  srt-sim scenario batch-limit logs && srt-process logs

  # Serve the deployment while its own client loads it
  srt-sim serve -- srt-sim client --rate 20 --result result.json`,
	}
	root.AddCommand(serveCommand(), clientCommand(), scenarioCommand())
	os.Exit(cli.Execute(context.Background(), root))
}
