package sidecar

import (
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/schema"
)

// Summary is what a finished recording gave.
type Summary struct {
	Targets      []TargetSummary
	BytesWritten int64
	Simulated    bool
	// Power is the audit of the final package, or nil if this run has none.
	Power *audit.Report
	// Windows counts those that were recorded during a run that has a package, whether or not they are in it.
	Windows int
	// MissingShards names those that had not started when the command did; "" if there are none.
	MissingShards string
}

// PowerFaults returns the faults of the package. An empty package is no fault if it expects
// no window, and the run recorded windows outside it, such as those of a request rate.
func (s Summary) PowerFaults() []schema.Detail {
	faults := s.Power.AllFaults()
	if len(s.Power.Windows) > 0 || s.Windows == 0 {
		return faults
	}
	return slices.DeleteFunc(faults, func(fault schema.Detail) bool { return fault.Code == schema.WindowMissing })
}

// OnlyInferredBounds reports whether nothing but results without exact bounds keeps the package from being valid.
func (s Summary) OnlyInferredBounds() bool {
	otherFault := func(w *audit.Window) bool {
		inferred := w.File != nil && w.File.Inferred() && w.File.Status == schema.WindowCompleted
		return len(w.Faults) > 0 && !inferred
	}
	return len(s.Power.Faults) == 0 && !slices.ContainsFunc(s.Power.Windows, otherFault)
}

// TargetSummary is what one target gave.
type TargetSummary struct {
	schema.TargetCounts
	Engine string // "" if it is not known
	// Problem says why it gave no engine metrics, and what to do; "" if it gave some.
	Problem string
	// Useful means that samples of it were stored.
	Useful bool
}

func (r *recording) summarize(power powerVerdict) Summary {
	counts, written := r.scraper.Counts()
	summary := Summary{
		BytesWritten: written,
		Simulated:    r.health.simulated.Load(),
		Power:        power.audit,
		Windows:      power.windows,
	}

	for i, c := range counts {
		health := r.health.targets[i]
		summary.Targets = append(summary.Targets, TargetSummary{
			TargetCounts: c,
			Engine:       health.engine,
			Problem:      health.problem,
			Useful:       c.Stored > 0 && (health.sound || health.engine != ""),
		})
	}
	return summary
}
