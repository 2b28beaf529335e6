package processor

import (
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// notes returns what is no fault, and still explains the figures. It is never nil.
func (p *pass) notes(r *run.Run) []string {
	notes := []string{}
	if note := inferredNote(r); note != "" {
		notes = append(notes, note)
	}

	short := namesOf(r, func(w *run.MeasuredWindow) bool {
		_, reasons := w.Figures.GradeOf("total_gpu_energy_j")
		return slices.Contains(reasons, reason.FewReadings.Code)
	})
	if len(short) > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s, so its energy is an estimate: %s", listNames(short), reason.FewReadings.Meaning, reason.FewReadings.Remedy))
	}

	if note := p.logs.packageNote(); note != "" {
		notes = append(notes, note)
	}
	return notes
}

func namesOf(r *run.Run, wanted func(*run.MeasuredWindow) bool) (names []string) {
	for _, w := range r.Windows {
		if wanted(w) {
			names = append(names, w.Name)
		}
	}
	return names
}

// inferredNote leaves out the windows whose bounds were not trusted, since those have a warning with its own remedy.
func inferredNote(r *run.Run) string {
	var doubtS float64
	names := namesOf(r, func(w *run.MeasuredWindow) bool {
		inferred := w.BoundsSource != nil && *w.BoundsSource == schema.BoundsActivity
		if !inferred || slices.Contains(w.Warnings, reason.BoundsOutsideCommand.Code) {
			return false
		}
		doubtS = max(doubtS, *w.BoundsUncertaintyS)
		return true
	})
	if len(names) == 0 {
		return ""
	}

	seen := fmt.Sprintf("%s: the bounds are inferred from the servers' work, to within %.1f s", listNames(names), doubtS)
	if r.Summary.Power == nil {
		return seen + ". For exact bounds, " + reason.ForExactBounds
	}
	return seen + ", so the energy is an estimate. To measure it, " + reason.ForExactBounds
}

// packageNote says why a package cannot be published, where nothing went wrong and the note on bounds does not say it.
func (l *logDir) packageNote() string {
	exact := func(w *window.Window) bool { return w.Completed() && w.Exact() }
	if !l.hasPower || !slices.ContainsFunc(l.windows, exact) {
		return ""
	}

	const consequence = ", so it cannot be published. The figures here do not depend on that"
	switch {
	case len(l.audit.Windows) == 0:
		return "the power package holds only recorded windows that have a concurrency, and there is none" + consequence
	case slices.Contains(schema.Codes(l.audit.AllFaults()...), reason.WindowDuplicate.Code):
		return "the power package has several windows of one concurrency" + consequence
	}
	return ""
}
