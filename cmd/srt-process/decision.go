package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

// This file has what the output of compare, best and report shares.

// repeatsHint is for output in which each run was a configuration of its own.
const repeatsHint = "Runs count as repeats if they share a name, as in 'big=runs/big-*'."

func eachHasOneRun(configs []schema.Configuration) bool {
	return !slices.ContainsFunc(configs, func(c schema.Configuration) bool { return len(c.Runs) > 1 })
}

// outputFlags choose the form of a decision.
type outputFlags struct{ asJSON, asMarkdown bool }

func (f *outputFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON in place of the text")
	cmd.Flags().BoolVar(&f.asMarkdown, "markdown", false, "print Markdown, to paste into a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
}

// print takes a decision, and what makes a document of it.
func (f *outputFlags) print(cmd *cobra.Command, decision any, document func() *cli.Document) error {
	if f.asJSON {
		return cli.PrintJSON(cmd.OutOrStdout(), decision)
	}
	return document().Write(cmd.OutOrStdout(), f.asMarkdown)
}

// asUsage gives an error in the query the exit code of wrong usage.
func asUsage(err error) error {
	if errors.As(err, &processor.QueryError{}) {
		return cli.Usagef("%w", err)
	}
	return err
}
