package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

func compareCommand() *cobra.Command {
	var (
		asJSON bool
		limit  string
	)
	cmd := &cobra.Command{
		Use:   "compare A B [flags]",
		Short: "Compare the throughput and energy of two runs, by concurrency",
		Long: `Compare run B with run A, by concurrency: output tokens a second, and joules per
output token. A and B are log directories or processed ones. A figure that is
invalid or missing is named, and not compared.`,
		Example: `  srt-process compare last-week/logs today/logs --max-regression 5`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			gate := cmd.Flags().Changed("max-regression")
			percent, err := strconv.ParseFloat(strings.TrimSuffix(limit, "%"), 64)
			if gate && (err != nil || !(percent >= 0)) {
				return cli.Usagef("--max-regression: expected a percentage such as 5")
			}
			c, err := processor.Compare(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			if gate {
				c.Failures = regressions(c, percent)
			}
			if asJSON {
				err = cli.PrintJSON(cmd.OutOrStdout(), c)
			} else {
				err = printComparison(cmd.OutOrStdout(), c)
			}
			if err == nil && len(c.Failures) > 0 {
				return cli.Exitf(cli.Invalid, "--max-regression: %s", cli.Plain(strings.Join(c.Failures, "; ")))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&limit, "max-regression", "", "exit 3 if a figure is over `PERCENT` worse in B, or valid in A and not in B")
	return cmd
}

type comparedFigure struct {
	schema.Change
	name  string
	worse float64 // the sign of a change for the worse
}

func figuresOf(p schema.ComparedPoint) []comparedFigure {
	return []comparedFigure{{p.OutputTokensPerS, "output tokens/s", -1}, {p.JoulesPerOutputToken, "J/output token", +1}}
}

func regressions(c *schema.Comparison, limit float64) (failures []string) {
	const rounding = 1e-9 // exactly the limit passes
	checked := false
	for _, p := range c.Points {
		for _, f := range figuresOf(p) {
			switch checked = checked || f.A != nil; {
			case f.A != nil && f.B == nil:
				failures = append(failures, fmt.Sprintf("at concurrency %d, %s is valid in A, and in B %s", p.Concurrency, f.name, *f.BProblem))
			case f.ChangePercent != nil && *f.ChangePercent*f.worse > limit+rounding:
				failures = append(failures, fmt.Sprintf("at concurrency %d, %s changed by %+.1f%%", p.Concurrency, f.name, *f.ChangePercent))
			}
		}
	}
	if !checked {
		return []string{"A has no valid figure, so nothing could be compared"}
	}
	return failures
}

func printComparison(w io.Writer, c *schema.Comparison) error {
	table := newTable(w)
	fmt.Fprintf(table, "A is run %s, B is run %s%s\n\n", cli.Plain(c.A), cli.Plain(c.B), simulated(c.Simulated))
	fmt.Fprintln(table, "CONCURRENCY\tFIGURE\tA\tB\tCHANGE")
	for _, p := range c.Points {
		for _, f := range figuresOf(p) {
			change := fmt.Sprintf("not compared: A %s; B %s", *cmp.Or(f.AProblem, new("valid")), *cmp.Or(f.BProblem, new("valid")))
			if f.ChangePercent != nil {
				change = fmt.Sprintf("%+.1f%%", *f.ChangePercent)
			}
			fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", p.Concurrency, f.name, cli.Number(f.A), cli.Number(f.B), cli.Plain(change))
		}
	}
	if len(c.Points) == 0 {
		fmt.Fprintln(table, "Neither run has a window.")
	}
	return table.Flush()
}
