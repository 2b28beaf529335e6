package processor

import (
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// report judges a log by the rules of a power package. entries has the verdict on each of the windows.
func (p *powerLog) report(windows []*window.Window, entries []schema.PowerWindow) *schema.PowerReport {
	meter := p.meters(nil)

	var faults []schema.Detail
	for _, choice := range p.choices {
		faults = append(faults, choice.Faults...)
	}
	for i, w := range windows {
		faults = append(faults, meter(w).WindowFaults(w)...)
		if w.Exact() {
			faults = append(faults, meter(w).Gaps(w)...)
		} else {
			faults = append(faults, slices.DeleteFunc(slices.Clone(entries[i].Details), isWarningOf(entries[i]))...)
		}
	}

	report := newPowerReport(faults, entries)
	report.PublicationValid = report.PublicationValid && len(windows) > 0
	report.DroppedRows = new(p.droppedRows())
	report.Notes = slices.Concat(p.notes, p.blankNotes(windows))
	if p.isSimulated() {
		report.Simulated = true
		report.Notes = append(report.Notes, "the power log is of a simulated GPU, so the watts and joules say nothing about real hardware")
	}
	return report
}

func isWarningOf(entry schema.PowerWindow) func(schema.Detail) bool {
	return func(detail schema.Detail) bool { return slices.Contains(entry.Warnings, detail.Code) }
}

func (p *powerLog) droppedRows() int {
	dropped := p.TornRows
	counted := map[string]bool{}
	for _, gpu := range p.everCounted() {
		counted[gpu.Key()] = true
	}

	for _, card := range p.Cards() {
		if counted[card.String()] {
			dropped += card.Dropped
		}
	}
	return dropped
}

// blankNotes tells of the one way in which a log that is valid here is not for InferenceX.
func (p *powerLog) blankNotes(windows []*window.Window) []string {
	blanks := 0
	for _, w := range windows {
		for _, card := range p.countedIn(w).Cards {
			if w.Bounded() && len(card.Readings) > 0 {
				blanks += card.BlanksIn(window.Span{From: w.Start, To: w.End})
			}
		}
	}

	if blanks == 0 {
		return nil
	}

	const note = "inside a window, the power of %s is unreadable, and was interpolated from the rows around; " +
		"InferenceX would refuse this log"
	return []string{fmt.Sprintf(note, reason.HowMany(blanks, "row"))}
}
