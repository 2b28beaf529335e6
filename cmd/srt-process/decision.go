package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

// These are what compare, best and report share.

const runsHelp = `RUN is a log directory or a processed one, as DIR or NAME=DIR. Runs that share a NAME are one
configuration, and DIR may then be a glob in quotes. A bare DIR is a configuration of its own.
A point is a configuration at one load, and the windows that measured it are its repeats.`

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

// parseConfigurations takes RUNs. It refuses to go on if the output is redirected onto one of their files.
func parseConfigurations(args []string) (configs []processor.Configuration, err error) {
	for _, arg := range args {
		name, dirs, err := parseRun(arg)
		if err != nil {
			return nil, err
		}
		configs = append(configs, processor.Configuration{Name: name, Dirs: dirs})
	}
	return configs, checkStreams(checkConfigurations(configs))
}

// checkConfigurations returns a check of a path against all their runs.
func checkConfigurations(configs []processor.Configuration) func(path string) error {
	var dirs []string
	for _, config := range configs {
		dirs = append(dirs, config.Dirs...)
	}
	return checkRuns(processor.Input{}, dirs...)
}

// asUsage gives an error in the query the exit code of wrong usage.
func asUsage(err error) error {
	if errors.As(err, &processor.QueryError{}) {
		return cli.Usagef("%w", err)
	}
	return err
}

// firstFew keeps a list short.
func firstFew(items []string) []string {
	if len(items) <= maxListed {
		return items
	}
	return append(items[:maxListed:maxListed], fmt.Sprintf("and %d more: see --json", len(items)-maxListed))
}
