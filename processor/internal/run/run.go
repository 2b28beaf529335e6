// Package run has the finished Run, and reads one back from a processed
// directory. Findings, comparisons and the report take Runs and nothing else.
package run

import (
	"iter"
	"os"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/figure"
	"srtscope/schema"
)

// Run is all that is known of one log directory.
type Run struct {
	Summary *schema.Summary
	// Windows has one for each of the summary's, in the same order.
	Windows []*MeasuredWindow
	// Inventory is nil if the directory has no EvidenceFile. TakeInventory then makes one.
	Inventory *Inventory
	// Origin is nil without an EvidenceFile that has one.
	Origin *Origin

	// Open opens one of the run's tables by its name.
	Open func(name string) (*os.File, error)
	// Readings may be set by a pass that still holds the power readings, to save reading
	// power.parquet back. It appends those of one of the Inventory's GPUs to a list.
	Readings func(list []Reading, gpu int) []Reading
}

// MeasuredWindow is all that is known of one window.
type MeasuredWindow struct {
	schema.WindowRow
	Figures figure.Set
	Workers []*Worker
	Evidence
}

// Worker is one worker or frontend in one window.
type Worker struct {
	schema.WorkerRow
	Figures figure.Set
}

// Completed reports whether the client ran to its end.
func (w *MeasuredWindow) Completed() bool { return text(w.Status) == schema.WindowCompleted }

// HasFaultyMetrics tells metrics that are not valid from those that were not captured.
func (w *MeasuredWindow) HasFaultyMetrics() bool {
	return !w.MetricsValid && !reason.OnlyAbsence(w.MetricsReasons)
}

// HasEnergyGrade is false of every grade if power was not measured.
func (w *MeasuredWindow) HasEnergyGrade(grade string) bool { return text(w.EnergyGrade) == grade }

// Apply returns what rules of the reason table see in the deployment's figures, and then in each worker's.
func (w *MeasuredWindow) Apply(rules func(reason.Facts) []schema.Detail) (seen []reason.Problem) {
	durationS := maybe.Of(w.DurationS)
	all := []reason.Facts{{DurationS: durationS, Figures: w.Figures}}
	for _, worker := range w.Workers {
		all = append(all, reason.Facts{Role: worker.Role, Worker: worker.Worker, DurationS: durationS, Figures: worker.Figures})
	}

	for _, facts := range all {
		for _, detail := range rules(facts) {
			seen = append(seen, reason.Problem{Detail: detail, Worker: facts.Worker})
		}
	}
	return seen
}

// OverloadedWindows returns the ids of those whose request rate was not sustained.
func (r *Run) OverloadedWindows() map[string]bool {
	ids := map[string]bool{}
	for _, finding := range r.Summary.Findings {
		if finding.Code == reason.RateNotSustained.Code && finding.WindowID != nil {
			ids[*finding.WindowID] = true
		}
	}
	return ids
}

// FigureRows yields the rows of figures.parquet. A window that was never written has
// none, and one that a faulty manifest expects twice has them once.
func (r *Run) FigureRows() iter.Seq[schema.FigureRow] {
	return func(yield func(schema.FigureRow) bool) {
		byID := r.windowsByID()
		for _, w := range r.Windows {
			if w.WindowID == nil || byID[*w.WindowID][0] != w {
				continue
			}
			for _, row := range w.figureRows() {
				if !yield(row) {
					return
				}
			}
		}
	}
}

// windowsByID has several under one id only if a faulty manifest expects a window twice.
func (r *Run) windowsByID() map[string][]*MeasuredWindow {
	windows := map[string][]*MeasuredWindow{}
	for _, w := range r.Windows {
		if w.WindowID != nil {
			windows[*w.WindowID] = append(windows[*w.WindowID], w)
		}
	}
	return windows
}

func (w *MeasuredWindow) figureRows() []schema.FigureRow {
	whose := schema.FigureRow{RunID: w.RunID, InWindow: schema.InWindow{WindowID: w.WindowID, Concurrency: w.Concurrency}}
	rows := w.Figures.Rows(whose)
	for _, worker := range w.Workers {
		whose.Role = &worker.Role
		whose.Worker = &worker.Worker
		rows = append(rows, worker.Figures.Rows(whose)...)
	}
	return rows
}

// PowerRow is a row of power.parquet. The tick is of use only to the report, so it stays out of the exported type.
type PowerRow struct {
	schema.PowerRow
	// The collector's tick, which readings that were asked for together share. It starts anew in each power package, and is null
	// for a power log.
	ScrapeSeq *int64 `parquet:"scrape_seq"`
}
