package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/processor"
	"srtscope/schema"
)

type processOptions struct {
	inputFlags
	out   string
	list  string
	array bool
	tags  []string

	asJSON       bool
	requirePower bool
	strict       bool
}

func processCommand() *cobra.Command {
	var opts processOptions
	cmd := &cobra.Command{
		Use:   "srt-process DIR... [flags]",
		Short: "Turn log directories into Parquet tables, verdicts and a report",
		Long: `Turn each log directory that srt-capture wrote into Parquet tables, summary.json and report.html.
It prints the figures of each window, which is one run of the benchmark client. The input is never
changed.

Several directories get one line each. If one cannot be processed, the others still are, and the
exit code is 1. To compare runs or to choose among them, see the commands below.`,
		Example: `  # Process one run, into logs/processed
  srt-process logs

  # Get energy without a capture, from a client's results and a log of nvidia-smi
  srt-process . --result 'results/*.json' --power-log gpu_metrics.csv --gpus 0,1

  # Process many runs into one folder, and fail if any lacks valid power
  srt-process runs/*/logs --out campaign --require-power

  # Share a long list of runs among the tasks of a SLURM job array
  srt-process --list runs.txt --array --out campaign`,
		Args: opts.checkArgs,
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.StringVar(&opts.out, "out", "",
		"write into `FOLDER`, with a subfolder for each of several runs (default processed/ in each log directory)")
	flags.StringVar(&opts.list, "list", "",
		"take the log directories from `FILE`, one a line; that of line N is written to run-N in --out")
	flags.BoolVar(&opts.array, "array", false,
		"in a SLURM job array, process only this task's share of --list")
	flags.StringArrayVar(&opts.tags, "tag", nil,
		"record how the servers were set up, as `KEY=VALUE`, in place of the capture's tag of that key; name=NAME names the run (repeatable)")
	flags.Var(goodputFlag{&opts.in.Goodput}, "goodput",
		"count the requests within these `LIMITS` as goodput, such as ttft=200ms,tpot=40ms,e2e=5s")
	flags.BoolVar(&opts.asJSON, "json", false,
		"print each run's summary.json in place of the text")
	flags.BoolVar(&opts.requirePower, "require-power", false,
		"exit 3 unless each load has valid power, and the power package is valid if it expects windows")
	flags.BoolVar(&opts.strict, "strict", false,
		"exit 3 on any warning")
	cli.TitleFlags(cmd, "Flags")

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
	tags, problems := cli.Tags(o.tags)
	if len(problems) > 0 {
		return cli.Usagef("%w", problems[0])
	}
	o.in.Tags = tags

	if o.list != "" {
		return o.runList(cmd)
	}
	if err := checkStreams(checkRuns(o.in, dirs...)); err != nil {
		return err
	}

	jobs, err := jobsOf(dirs, o.out)
	if err != nil {
		return err
	}
	o.in.KeepOtherRuns = o.out != "" && len(dirs) > 1
	return o.processAll(cmd, jobs)
}

// processAll goes on past a directory that fails, if there are several.
func (o *processOptions) processAll(cmd *cobra.Command, jobs []job) error {
	runs := &overview{out: o.out}
	var failed, invalid []string
	for _, j := range jobs {
		summary, err := o.processOne(cmd, &j)
		if err != nil && (len(jobs) == 1 || cmd.Context().Err() != nil) {
			return errors.Join(err, runs.print(cmd.OutOrStdout()))
		}
		if err != nil {
			cli.Logger(cmd).Error("not processed", "dir", j.dir, "error", err)
			runs.addFailure(j)
			failed = append(failed, j.dir)
			continue
		}

		switch {
		case o.asJSON:
			err = cli.PrintJSON(cmd.OutOrStdout(), summary)
		case len(jobs) == 1:
			err = printSummary(cmd.OutOrStdout(), summary, j.out)
		default:
			runs.add(j, summary)
		}
		if err != nil {
			return err
		}
		if why := o.whyInvalid(j.dir, summary); why != "" {
			invalid = append(invalid, why)
		}
	}

	if err := runs.print(cmd.OutOrStdout()); err != nil {
		return err
	}

	if len(failed) > 0 {
		return fmt.Errorf("%d of %d directories could not be processed: %s", len(failed), len(jobs), reason.ListNames(failed))
	}
	return invalidError(invalid, len(jobs))
}

// invalidError takes why each of some runs is invalid, and gives each a line. It is nil if none is.
func invalidError(whys []string, runs int) error {
	switch len(whys) {
	case 0:
		return nil
	case 1:
		return cli.Exitf(cli.Invalid, "%s", whys[0])
	}

	var lines []error
	for _, why := range firstFew(whys) {
		lines = append(lines, errors.New("  "+why))
	}
	return cli.Exitf(cli.Invalid, "%d of %d runs do not pass:\n%w", len(whys), runs, errors.Join(lines...))
}

// whyInvalid returns "" if a run passes --require-power and --strict.
func (o *processOptions) whyInvalid(dir string, summary *schema.Summary) string {
	switch {
	case o.requirePower && len(summary.PowerShortfalls) > 0:
		return "--require-power: " + dir + " has no valid power: " + summary.PowerShortfalls[0]
	case o.strict && len(summary.Warnings) > 0:
		return fmt.Sprintf("--strict: %s has %s", dir, reason.HowMany(len(summary.Warnings), "warning"))
	}
	return ""
}

// processOne gives the job another folder if an earlier call gave its own away.
func (o *processOptions) processOne(cmd *cobra.Command, j *job) (*schema.Summary, error) {
	in, erase := o.input(cmd, j.dir)
	defer erase()
	in.DefaultName = j.name

	summary, err := processor.Process(cmd.Context(), in, j.out)
	wanted := j.out
	for n := 2; errors.Is(err, processor.ErrOtherRun); n++ {
		j.out = fmt.Sprintf("%s-%d", wanted, n)
		summary, err = processor.Process(cmd.Context(), in, j.out)
	}
	return summary, err
}
