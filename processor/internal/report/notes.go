package report

import (
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// missing says what the run lacks, and how to get it next time.
func missing(r *run.Run) []string {
	s := r.Summary
	notes := missingMetrics(s.Targets)
	if len(s.Windows) == 0 {
		notes = append(notes, "No windows, so there are no figures by load. "+
			"Run each load under srt-capture window, or give srt-process --result.")
	}
	wasMeasured := func(w schema.WindowRow) bool { return w.EnergyGrade != nil } // by an earlier attempt
	if s.Power == nil && !slices.ContainsFunc(s.Windows, wasMeasured) {
		lack := "No power was measured, so there are no energy figures."
		if len(knownHostColumns(r.Windows)) > 0 {
			lack = "The power of the GPUs was not measured."
		}
		notes = append(notes, lack+" Use srt-capture run --power, or srt-process --power-log.")
	}
	return notes
}

func missingMetrics(targets []schema.TargetSummary) (notes []string) {
	var mostScrapes int64
	engineKnown := false
	for _, t := range targets {
		if !schema.IsServerRole(t.Role) {
			continue
		}

		mostScrapes = max(mostScrapes, t.Scrapes)
		engineKnown = engineKnown || t.Engine != nil
		if t.Scrapes == 0 && len(notes) < maxListed {
			notes = append(notes, t.Worker+" never answered, so nothing is known about it.")
		}
	}

	switch {
	case mostScrapes == 0:
		return append(notes, "No metrics: no server was scraped, so there are no server figures.")
	case mostScrapes == 1:
		return append(notes, "Only one scrape of each server: rates and latencies need two.")
	case !engineKnown:
		return append(notes, "No server is of a known engine: its samples are in the tables, and its signals are null.")
	}
	return notes
}

// fault says why a window, or the power package, is not to be trusted.
type fault struct {
	Where string
	schema.Detail
}

func faults(r *run.Run) []fault {
	var all []fault
	for _, w := range r.Windows {
		all = append(all, faultsOfWindow(w)...)
	}

	// Of the package's objections to its windows, those that are faults of the run are among the windows' own.
	if power := r.Summary.Power; power != nil {
		for _, detail := range power.Details {
			told := slices.ContainsFunc(all, func(f fault) bool { return f.Code == detail.Code })
			if why := reason.Of(detail.Code); !told && (why.Kind != reason.WindowFault || why.OfFile) {
				all = append(all, fault{"package", detail})
			}
		}
	}
	return onceEach(all)
}

// faultsOfWindow leaves out what was only not measured, which missing tells.
func faultsOfWindow(w *run.MeasuredWindow) (faults []fault) {
	var problems []schema.Detail
	for _, problem := range w.Problems {
		problems = append(problems, problem.Detail)
	}

	for _, detail := range slices.Concat(schema.Fold(problems), w.PowerDetails) {
		if !reason.Of(detail.Code).Absence {
			faults = append(faults, fault{w.Name, detail})
		}
	}
	return faults
}

// onceEach folds equal faults, since what is wrong with the package is wrong with every window.
func onceEach(faults []fault) (folded []fault) {
	others := map[schema.Detail]int{}
	for _, f := range faults {
		if _, told := others[f.Detail]; told {
			others[f.Detail]++
			continue
		}
		others[f.Detail] = 0
		folded = append(folded, f)
	}

	for i, f := range folded {
		if count := others[f.Detail]; count > 0 {
			folded[i].Where += fmt.Sprintf(" and %d more", count)
		}
	}
	return folded
}
