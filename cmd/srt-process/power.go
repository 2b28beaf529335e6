package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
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
	fromSMI, logs := o.smi.CSV != "", o.in.PowerLogs
	if err := o.checkPowerLogs(fromSMI || len(logs.Files) > 0); err != nil {
		return nil, err
	}

	switch {
	case fromSMI && len(args) == 0 && len(o.in.Results) == 1 && o.in.PowerDir == "" && len(logs.Files) == 0:
		o.smi.Result = o.in.Results[0]
		o.smi.Zone = o.zone.Location
		o.smi.GPUNames = logs.GPUs
		o.smi.Columns = logs.Columns
		if err := checkStreams(checkFiles(o.smi.CSV, o.smi.Result)); err != nil {
			return nil, err
		}
		return processor.PowerFromSMI(o.smi)
	case !fromSMI && len(args) == 1:
		if err := checkStreams(checkRuns(o.in, args[0])); err != nil {
			return nil, err
		}
		in, erase := o.input(cmd, args[0])
		defer erase()
		return processor.Power(cmd.Context(), in)
	}
	return nil, cli.Usagef("give a log directory, or --smi-csv with one --result and perhaps --gpus; see '%s --help'", cmd.CommandPath())
}

func printPower(w io.Writer, report *schema.PowerReport) error {
	table := cli.NewTable(w)
	table.Printf("Power is %s for publication%s.\n", validity(report.PublicationValid), simulated(report.Simulated))
	if report.PublicationValid && len(untrueCodes(report.Warnings)) > 0 {
		table.Printf("But some readings cannot be true, so do not use their energy.\n")
	}
	if report.DroppedRows != nil {
		table.Printf("%d rows were dropped: without power, repeated, or without a line end.\n", *report.DroppedRows)
	}
	if len(report.Windows) > 0 {
		table.Printf("\nWINDOW\tPOWER\tSECONDS\tJOULES\tWATTS\tJ/OUTPUT TOKEN\n")
	}
	for _, p := range report.Windows {
		table.Printf("%s\t%s\t%s\t%s\t%s\t%s\n", p.Label(), windowValidity(p), cli.Number(p.DurationS),
			figure(p.TotalGPUEnergyJ, p.EstimatedTotalGPUEnergyJ), figure(p.AvgTotalGPUPowerW, p.EstimatedAvgTotalGPUPowerW),
			figure(p.JoulesPerOutputToken, p.EstimatedJoulesPerOutputToken))
	}
	printList(table, "Power", powerNotes(report))
	printList(table, "Notes", report.Notes)
	return table.Flush()
}

func estimateNote(w schema.PowerWindow) []schema.Detail {
	if w.EstimatedBasis == nil {
		return nil
	}
	message := "~ marks an estimate, which cannot be published"
	if u := w.EstimatedUncertaintyJ; u != nil && *u > 0 {
		message += "; its bounds leave " + cli.Number(u) + " J in doubt"
	}
	return []schema.Detail{{Code: *w.EstimatedBasis, Message: message}}
}

// powerNotes explains each estimate, reason and warning once.
func powerNotes(report *schema.PowerReport) (notes []string) {
	windows := map[schema.Detail][]string{}
	var details []schema.Detail
	for _, w := range report.Windows {
		for _, d := range append(estimateNote(w), w.Details...) {
			if windows[d] = append(windows[d], w.Label()); len(windows[d]) == 1 {
				details = append(details, d)
			}
		}
	}
	for _, d := range details {
		where := windows[d][0]
		if len(windows[d]) > 1 {
			where = fmt.Sprintf("%d windows", len(windows[d]))
		}
		notes = append(notes, fmt.Sprintf("%s: %s: %s", where, d.Code, d.Message))
	}
	for _, d := range report.Details {
		if !slices.ContainsFunc(details, func(other schema.Detail) bool { return other.Code == d.Code }) {
			notes = append(notes, d.Code+": "+d.Message)
		}
	}
	return notes
}

func powerValid(report *schema.PowerReport) bool {
	return report != nil && report.PublicationValid && !slices.ContainsFunc(report.Windows, func(w schema.PowerWindow) bool { return !w.PowerValid })
}

// untrueCodes returns the warnings that make energy invalid, and that the contract does not know.
func untrueCodes(warnings []string) []string {
	return reason.With(reason.Invalidates, reason.Energy, warnings)
}

func windowValidity(w schema.PowerWindow) string {
	if w.PowerValid && len(untrueCodes(w.Warnings)) > 0 {
		return "valid, NOT TRUE"
	}
	return validity(w.PowerValid)
}

func validity(valid bool) string {
	if valid {
		return "valid"
	}
	return "INVALID"
}

// figure shows a valid figure, else its estimate with a tilde.
func figure(valid, estimate *float64) string {
	if estimate != nil {
		return "~" + cli.Number(estimate)
	}
	return cli.Number(valid)
}
