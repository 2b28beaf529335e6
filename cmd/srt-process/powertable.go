package main

import (
	"fmt"
	"io"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/schema"
)

func printPower(w io.Writer, report *schema.PowerReport) error {
	table := cli.NewTable(w)
	table.Printf("Power is %s for publication%s.\n", validity(report.PublicationValid), simulatedMark(report.Simulated))
	if report.PublicationValid && len(untrueCodes(report.Warnings)) > 0 {
		table.Printf("But some readings cannot be true, so do not use their energy.\n")
	}
	if report.DroppedRows != nil {
		rows := *report.DroppedRows
		table.Printf("%d %s dropped: without power, repeated, or without a line end.\n", rows, reason.OneOrMany(rows, "row was", "rows were"))
	}

	if len(report.Windows) > 0 {
		table.Printf("\nWINDOW\tPOWER\tSECONDS\tJOULES\tWATTS\tJ/OUTPUT TOKEN\n")
	}
	for _, p := range report.Windows {
		table.Row(
			p.Label(),
			windowValidity(p),
			cli.Number(p.DurationS),
			valueOrEstimate(p.TotalGPUEnergyJ, p.EstimatedTotalGPUEnergyJ),
			valueOrEstimate(p.AvgTotalGPUPowerW, p.EstimatedAvgTotalGPUPowerW),
			valueOrEstimate(p.JoulesPerOutputToken, p.EstimatedJoulesPerOutputToken),
		)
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
			if windows[d] == nil {
				details = append(details, d)
			}
			windows[d] = append(windows[d], w.Label())
		}
	}

	for _, d := range details {
		where := windows[d][0]
		if len(windows[d]) > 1 {
			where = fmt.Sprintf("%d windows", len(windows[d]))
		}
		notes = append(notes, fmt.Sprintf("%s: %s: %s", where, d.Code, d.Message))
	}

	told := schema.Codes(details...)
	for _, d := range report.Details {
		if !slices.Contains(told, d.Code) {
			notes = append(notes, d.Code+": "+d.Message)
		}
	}
	return notes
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

// valueOrEstimate shows a figure's estimate with a tilde if it has one, and else its valid value.
func valueOrEstimate(valid, estimate *float64) string {
	if estimate != nil {
		return "~" + cli.Number(estimate)
	}
	return cli.Number(valid)
}
