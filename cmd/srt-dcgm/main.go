// Command srt-dcgm serves the power of a node's GPUs, read through DCGM or NVML.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"srtscope/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills

	root := serveCommand()
	root.AddCommand(checkCommand())
	os.Exit(cli.Execute(ctx, root))
}
