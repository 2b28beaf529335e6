package main

import (
	"cmp"
	"io"
	"time"

	"github.com/spf13/cobra"

	"srtscope/dcgm/agent"
	"srtscope/internal/cli"
	"srtscope/internal/reason"
)

type checkOptions struct {
	agent    agent.Options
	duration time.Duration
	asJSON   bool
}

func checkCommand() *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:   "check [flags]",
		Short: "Test that this node's power readings can be trusted",
		Long: `Test that this node's power readings can be trusted. It watches each GPU for a while, adds its
power readings up to joules, and compares those with the GPU's own energy counter.

It exits 3 if the two differ by over 5%, even allowing for power that is averaged over a second.
It also exits 3 if a GPU cannot be read, or is split by MIG.`,
		Example: `  # Check this machine
  srt-dcgm check

  # Check every node of a SLURM job, for a minute
  srun --ntasks-per-node=1 --label srt-dcgm check --duration 1m`,
		Args: cobra.NoArgs,
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.DurationVar(&opts.duration, "duration", 15*time.Second, "watch for this `TIME`, at least 2s")
	flags.BoolVar(&opts.asJSON, "json", false, "print JSON in place of the table")
	addSourceFlags(cmd, &opts.agent)
	return cmd
}

func (o *checkOptions) run(cmd *cobra.Command, _ []string) error {
	if err := checkSource(o.agent.Source); err != nil {
		return err
	}
	if o.duration < 2*time.Second {
		return cli.Usagef("--duration: expected at least 2s")
	}

	o.agent.Logger = cli.Logger(cmd)
	report, err := agent.Check(cmd.Context(), o.duration, o.agent)
	if err != nil {
		return err
	}

	if o.asJSON {
		err = cli.PrintJSON(cmd.OutOrStdout(), report)
	} else {
		err = printCheck(cmd.OutOrStdout(), report)
	}
	if err != nil {
		return err
	}

	if !report.OK {
		return cli.Exitf(cli.Invalid, "the check failed: do not publish energy from this node")
	}
	return nil
}

func printCheck(w io.Writer, r *agent.Report) error {
	table := cli.NewTable(w)
	table.Printf("source %s, driver %s, %s, watched for %g s\n",
		r.Source, cmp.Or(r.Driver, "unknown"), reason.HowMany(len(r.GPUs), "GPU"), r.DurationS)
	if r.Unreadable > 0 {
		table.Printf("%s cannot be read.\n", reason.HowMany(r.Unreadable, "more GPU"))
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
