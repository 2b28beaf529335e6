package main

import (
	"cmp"
	"io"
	"time"

	"github.com/spf13/cobra"

	"srtscope/dcgm/agent"
	"srtscope/internal/cli"
)

func checkCommand() *cobra.Command {
	var (
		opts     agent.Options
		duration time.Duration
		asJSON   bool
	)
	cmd := &cobra.Command{
		Use:   "check [flags]",
		Short: "Test that this node's power readings can be trusted",
		Long: `Watch this node's GPUs, and compare the integral of their power with their energy
counters. It exits 3 if they disagree by over 5%, even allowing for power that is a
1 s average; or if a GPU cannot be read, or is split by MIG.`,
		Example: `  srun --ntasks-per-node=1 --label srt-dcgm check`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := finishOptions(cmd, &opts); err != nil {
				return err
			}
			if duration < 2*time.Second {
				return cli.Usagef("--duration: expected at least 2s")
			}
			report, err := agent.Check(cmd.Context(), duration, opts)
			if err != nil {
				return err
			}
			if asJSON {
				err = cli.PrintJSON(cmd.OutOrStdout(), report)
			} else {
				err = printCheck(cmd.OutOrStdout(), report)
			}
			if err == nil && !report.OK {
				return cli.Exitf(cli.Invalid, "the check failed: do not publish energy from this node")
			}
			return err
		},
	}
	cmd.Flags().DurationVar(&duration, "duration", 15*time.Second, "how long to watch")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	addSourceFlags(cmd, &opts)
	return cmd
}

func printCheck(w io.Writer, r *agent.Report) error {
	table := cli.NewTable(w)
	table.Printf("source %s, driver %s, %d GPUs, watched for %g s\n", r.Source, cmp.Or(r.Driver, "unknown"), len(r.GPUs), r.DurationS)
	if r.Unreadable > 0 {
		table.Printf("%d more GPUs cannot be read.\n", r.Unreadable)
	}
	table.Printf("\nGPU\tMODEL\tUUID\tCHANGES EVERY (S)\tPOWER (J)\tCOUNTER (J)\tDIFFERENCE (%%)\tVERDICT\n")
	for _, g := range r.GPUs {
		verdict := "ok"
		if !g.OK {
			verdict = "FAILED"
		}
		if g.Note != "" {
			verdict += ": " + g.Note
		}
		table.Printf("%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", g.Index, g.Model, g.UUID,
			cli.Number(g.RefreshS), cli.Number(g.IntegralJ), cli.Number(g.CounterJ), cli.Number(g.DifferencePercent), verdict)
	}
	return table.Flush()
}
