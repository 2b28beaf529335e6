package main

import (
	"slices"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

type powerOptions struct {
	inputFlags
	smi            processor.SMILog
	asJSON, strict bool
}

func powerCommand() *cobra.Command {
	var opts powerOptions
	cmd := &cobra.Command{
		Use:   "power {DIR | --smi-csv FILE --result FILE} [flags]",
		Short: "Check a run's power readings, and give the energy of each window",
		Long: `Check whether a run's power readings are fit to publish, and give the energy of each window. The
readings are the power package in the log directory DIR, which 'srt-capture run --power' or
srt-slurm wrote, or logs of nvidia-smi or amd-smi.

It works every verdict out again from the files, and writes nothing. It exits 3 unless the
readings and every window are valid.`,
		Example: `  # Check the power that a capture recorded
  srt-process power logs

  # Take the power from a log of each node instead
  srt-process power logs --power-log 'gpu-*.csv'

  # Get the energy of one result from one log, without a log directory
  srt-process power --smi-csv gpu_metrics.csv --result result.json --gpus 0,1 --timezone UTC`,
		Args: cobra.MaximumNArgs(1),
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.BoolVar(&opts.asJSON, "json", false,
		"print JSON in place of the text")
	flags.BoolVar(&opts.strict, "strict", false,
		"exit 3 on any warning too")
	flags.StringVar(&opts.smi.CSV, "smi-csv", "",
		"in place of DIR, read this `FILE` of nvidia-smi or amd-smi, for the run of one --result")
	cli.TitleFlags(cmd, "Flags")

	opts.addPowerLogsTo(cmd)
	opts.addTo(cmd)
	return cmd
}

func (o *powerOptions) run(cmd *cobra.Command, args []string) error {
	report, err := o.judge(cmd, args)
	if err != nil {
		return err
	}

	if o.asJSON {
		err = cli.PrintJSON(cmd.OutOrStdout(), report)
	} else {
		err = printPower(cmd.OutOrStdout(), report)
	}
	if err != nil {
		return err
	}

	hasWarnings := len(report.Warnings) > 0 || o.warned
	if !powerValid(report) || (o.strict && hasWarnings) {
		return cli.Exit(cli.Invalid)
	}
	return nil
}

func (o *powerOptions) judge(cmd *cobra.Command, args []string) (*schema.PowerReport, error) {
	fromSMI := o.smi.CSV != ""
	hasPowerLogs := len(o.in.PowerLogs.Files) > 0
	if err := o.checkPowerLogs(fromSMI || hasPowerLogs); err != nil {
		return nil, err
	}

	hasOtherInput := len(args) > 0 || o.in.PowerDir != "" || hasPowerLogs
	switch {
	case fromSMI && len(o.in.Results) == 1 && !hasOtherInput:
		return o.judgeSMI()
	case !fromSMI && len(args) == 1:
		return o.judgeDirectory(cmd, args[0])
	}
	return nil, cli.Usagef("give a log directory, or --smi-csv with one --result and perhaps --gpus; see '%s --help'", cmd.CommandPath())
}

func (o *powerOptions) judgeSMI() (*schema.PowerReport, error) {
	o.smi.Result = o.in.Results[0]
	o.smi.Zone = o.zone.Location
	o.smi.GPUNames = o.in.PowerLogs.GPUs
	o.smi.Columns = o.in.PowerLogs.Columns

	if err := checkStreams(checkFiles(o.smi.CSV, o.smi.Result)); err != nil {
		return nil, err
	}
	return processor.PowerFromSMI(o.smi)
}

func (o *powerOptions) judgeDirectory(cmd *cobra.Command, dir string) (*schema.PowerReport, error) {
	if err := checkStreams(checkRuns(o.in, dir)); err != nil {
		return nil, err
	}

	in, erase := o.input(cmd, dir)
	defer erase()
	return processor.Power(cmd.Context(), in)
}

func powerValid(report *schema.PowerReport) bool {
	isInvalid := func(w schema.PowerWindow) bool { return !w.PowerValid }
	return report.PublicationValid && !slices.ContainsFunc(report.Windows, isInvalid)
}
