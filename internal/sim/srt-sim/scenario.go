package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/sim"
)

func scenarioCommand() *cobra.Command {
	var seed uint64
	cmd := &cobra.Command{
		Use:   "scenario NAME DIR",
		Short: "Record a scenario that shows one finding into a log directory",
		Long: `Serve the simulated deployment, and record a scenario's loads into the log directory DIR.
Each load takes about 12 s. srt-capture and srt-sim must be on PATH.

These are the scenarios, and the finding that each shows:
` + listScenarios(),
		Example: `  # Record a run whose KV cache fills up, and see what srt-process says of it
  srt-sim scenario full-kv logs && srt-process logs

  # Record a healthy run with other random lengths, as a repeat of it
  srt-sim scenario healthy logs-2 --seed 2`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			scenario, found := sim.FindScenario(args[0])
			if !found {
				return cli.Usagef("%q is no scenario: `srt-sim scenario --help` lists them", args[0])
			}

			const record = `exec srt-capture run $SIM_JOB --power --tag "name=$0" --log-dir "$1" -- sh -ec "$2" sweep "$1"`
			opts := serveOptions{listen: defaultServers, fault: string(scenario.Fault), decodeTP: sim.DefaultTensorParallel}
			return opts.run(cmd, []string{"sh", "-c", record, scenario.Name, args[1], sweepScript(scenario, seed)})
		},
	}
	cmd.Flags().Uint64Var(&seed, "seed", 1, "draw the replies' lengths and the arrivals from the seed `N`")
	return cmd
}

func listScenarios() (list string) {
	for _, s := range sim.Scenarios {
		list += fmt.Sprintf("\n  %-18s %s", s.Name, s.Shows)
	}
	return list
}

// sweepScript takes the log directory as its first argument. The pauses keep one load's tokens out of the next one's scrapes.
func sweepScript(scenario sim.Scenario, seed uint64) string {
	var lines []string
	for i, load := range scenario.Loads {
		result := fmt.Sprintf(`--result "$1/results/%d.json"`, i+1)
		client := fmt.Sprintf("srt-sim client %s --concurrency %d --rate %g --duration %s --requests %d --pause %s --seed %d",
			result, load.Concurrency, load.Rate, load.Duration, load.Requests, load.Pause, seed)
		lines = append(lines, fmt.Sprintf("srt-capture window %s -- %s", result, client))
	}
	return strings.Join(lines, "\nsleep 2\n")
}
