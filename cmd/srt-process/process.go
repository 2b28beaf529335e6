package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

type processOptions struct {
	inputFlags
	out, list                    string
	array                        bool
	asJSON, requirePower, strict bool
}

func processCommand() *cobra.Command {
	var opts processOptions
	cmd := &cobra.Command{
		Use:   "srt-process DIR... [flags]",
		Short: "Turn log directories into Parquet tables, verdicts and a report",
		Long: `Turn each log directory into Parquet tables, summary.json and report.html.

The input is never changed. Of several directories, a bad one is named and the
others are still processed.`,
		Example: `  srt-process logs
  srt-process . --result 'results/*.json' --power-log gpu_metrics.csv --gpus 0,1
  srt-process runs/*/logs --out campaign --require-power
  srt-process --list runs.txt --array --out campaign`,
		Args: opts.checkArgs,
		RunE: opts.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.out, "out", "", "write into `DIR`, with a subfolder for each of several runs (default DIR/processed)")
	flags.StringVar(&opts.list, "list", "", "process the directories in `FILE`, one a line; line N goes into run-N of --out")
	flags.BoolVar(&opts.array, "array", false, "take only this task's share of --list, in a SLURM job array")
	flags.BoolVar(&opts.asJSON, "json", false, "print summary.json, one for each directory")
	flags.BoolVar(&opts.requirePower, "require-power", false, "exit 3 unless each load has valid power, and the power package is valid if it expects windows")
	flags.BoolVar(&opts.strict, "strict", false, "exit 3 on any warning")
	flags.Var(goodputFlag{&opts.in.Goodput}, "goodput", "count the requests within `LIMITS` as good, such as ttft=200ms,tpot=40ms,e2e=5s")
	opts.addPowerLogsTo(cmd)
	opts.addTo(cmd)
	return cmd
}

func (o *processOptions) checkArgs(cmd *cobra.Command, dirs []string) error {
	if err := o.checkPowerLogs(len(o.in.PowerLogs.Files) > 0); err != nil {
		return err
	}

	switch {
	case o.list == "" && o.array:
		return cli.Usagef("--array goes with --list")
	case o.list == "":
		return cobra.MinimumNArgs(1)(cmd, dirs)
	case len(dirs) > 0 || o.out == "":
		return cli.Usagef("--list needs --out, and takes the place of DIR")
	}
	return nil
}

func (o *processOptions) run(cmd *cobra.Command, dirs []string) error {
	if o.list != "" {
		return o.runList(cmd)
	}
	if err := checkStreams(checkRuns(o.in, dirs...)); err != nil {
		return err
	}

	outs, err := outputDirs(dirs, o.out)
	if err != nil {
		return err
	}
	o.in.KeepOtherRuns = o.out != "" && len(dirs) > 1
	return o.processAll(cmd, dirs, outs)
}

// processAll processes each directory into the folder at its place in outs.
func (o *processOptions) processAll(cmd *cobra.Command, dirs, outs []string) error {
	var failed, invalid []string
	for i, dir := range dirs {
		summary, err := o.processOne(cmd, dir, outs[i])
		switch {
		case err != nil && (len(dirs) == 1 || cmd.Context().Err() != nil):
			return err
		case err != nil:
			cli.Logger(cmd).Error("not processed", "dir", dir, "error", err)
			failed = append(failed, dir)
		case o.requirePower && len(summary.PowerShortfalls) > 0:
			invalid = append(invalid, "--require-power: "+dir+" has no valid power: "+summary.PowerShortfalls[0])
		case o.strict && len(summary.Warnings) > 0:
			invalid = append(invalid, fmt.Sprintf("--strict: %s has %d warnings", dir, len(summary.Warnings)))
		}
	}
	switch {
	case len(failed) > 0:
		return fmt.Errorf("%d of %d directories could not be processed: %s", len(failed), len(dirs), strings.Join(failed, ", "))
	case len(invalid) > 0:
		return cli.Exitf(cli.Invalid, "%s", strings.Join(invalid, "; "))
	}
	return nil
}

func (o *processOptions) processOne(cmd *cobra.Command, dir, out string) (*schema.Summary, error) {
	in, erase := o.input(cmd, dir)
	summary, err := processor.Process(cmd.Context(), in, out)
	for n, taken := 2, out; errors.Is(err, processor.ErrOtherRun); n++ { // an earlier call gave its name away
		out = fmt.Sprintf("%s-%d", taken, n)
		summary, err = processor.Process(cmd.Context(), in, out)
	}
	erase()
	if err != nil {
		return nil, err
	}
	if o.asJSON {
		return summary, cli.PrintJSON(cmd.OutOrStdout(), summary)
	}
	return summary, printSummary(cmd.OutOrStdout(), summary, out)
}
