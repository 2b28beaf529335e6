package main

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"srtscope/dcgm/agent"
	"srtscope/internal/cli"
)

// minInterval is as often as a GPU updates its power. Sampling that often was seen to cost 2% of decode latency.
const minInterval = 100 * time.Millisecond

type serveOptions struct {
	agent   agent.Options
	address string
}

func serveCommand() *cobra.Command {
	var opts serveOptions
	cmd := &cobra.Command{
		Use:   "srt-dcgm [flags]",
		Short: "Serve the power and state of this node's GPUs",
		Long: `Serve the power and state of this node's NVIDIA GPUs as Prometheus metrics, under the names that
dcgm-exporter uses. Start it on each GPU node, and 'srt-capture run --power' reads it.

It runs until SIGINT or SIGTERM, and changes no setting of a GPU.`,
		Example: `  # Serve this machine's GPUs in the background
  srt-dcgm &

  # Serve those of every node in a SLURM job, and stay for the capture's last readings
  srun --overlap --ntasks-per-node=1 srt-dcgm --linger 5s &

  # Read through a DCGM host engine that already runs
  srt-dcgm --source dcgm --host-engine localhost:5555`,
		Args: cobra.NoArgs,
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.address, "listen", ":9401",
		"serve /metrics and /health on this `ADDRESS`")
	flags.DurationVar(&opts.agent.Interval, "interval", 500*time.Millisecond,
		"the `TIME` between readings, at least "+minInterval.String())
	flags.DurationVar(&opts.agent.Linger, "linger", 0,
		"after a signal, go on for up to `TIME` while a capture is still connected")
	addSourceFlags(cmd, &opts.agent)
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command, _ []string) error {
	if err := checkSource(o.agent.Source); err != nil {
		return err
	}
	if _, _, err := net.SplitHostPort(o.address); err != nil || o.agent.Interval < minInterval {
		return cli.Usagef("expected a --listen such as :9401, and an --interval of at least %s", minInterval)
	}

	if o.agent.Linger > 0 { // a second signal must not kill, since SLURM's may come twice
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM)
	}

	listener, err := net.Listen("tcp", o.address)
	if err != nil {
		return fmt.Errorf("%w: stop what has that port, or use another --listen, and the same --power-port in srt-capture", err)
	}
	defer listener.Close()

	o.agent.Logger = cli.Logger(cmd)
	return agent.Serve(cmd.Context(), listener, o.agent)
}
