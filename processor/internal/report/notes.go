package report

import (
	"slices"
	"strings"

	"srtscope/processor/internal/answer"
	"srtscope/schema"
)

// missing says what the run lacks, and how to get it next time.
func missing(s *schema.Summary) (notes []string) {
	var scrapes int64 // of the best server
	known := false
	for _, t := range s.Targets {
		if t.Role != schema.RoleGPU {
			scrapes, known = max(scrapes, t.Scrapes), known || t.Engine != nil
			if t.Scrapes == 0 && len(notes) < maxListed {
				notes = append(notes, t.Worker+" never answered, so nothing is known about it.")
			}
		}
	}
	switch {
	case scrapes == 0:
		notes = append(notes, "No metrics: no server was scraped, so there are no server figures.")
	case scrapes == 1:
		notes = append(notes, "Only one scrape of each server: rates and latencies need two.")
	case !known:
		notes = append(notes, "No server is of a known engine: its samples are in the tables, and its signals are null.")
	}
	if len(s.Windows) == 0 {
		notes = append(notes, "No windows, so there are no figures by concurrency. Run each concurrency under srt-capture window, or give srt-process --result.")
	}
	if s.Power == nil {
		notes = append(notes, "No power was measured, so there are no energy figures. Use srt-capture run --power.")
	}
	return notes
}

func faults(s *schema.Summary, windows []answer.Window) (all []fault) {
	for _, w := range windows {
		var details []schema.Detail
		for _, p := range w.Problems {
			if p.Code != schema.MetricsMissing {
				details = append(details, p.Detail)
			}
		}
		for _, d := range append(schema.Fold(details), w.Power.Details...) {
			if d.Code != schema.ManifestMissing {
				all = append(all, fault{w.Label(), d})
			}
		}
	}
	if s.Power != nil {
		for _, d := range s.Power.Details {
			if !slices.ContainsFunc(all, func(f fault) bool { return f.Code == d.Code }) {
				all = append(all, fault{"package", d})
			}
		}
	}
	// What is wrong with the package is wrong with every window: say it once.
	at := map[schema.Detail]int{}
	var folded []fault
	for _, f := range all {
		if i, seen := at[f.Detail]; !seen {
			at[f.Detail], folded = len(folded), append(folded, f)
		} else if !strings.HasSuffix(folded[i].Where, " and others") {
			folded[i].Where += " and others"
		}
	}
	return folded
}
