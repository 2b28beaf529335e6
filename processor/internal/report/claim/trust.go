package claim

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

const energy = "joules_per_output_token"

// guessPercent is the error above which an estimate of energy cannot tell one load from another.
const guessPercent = 50

// trust gives the verdict. Its claims tell why.
func (t *teller) trust() Answer {
	valid := t.windowsWith(func(w *run.MeasuredWindow) bool { return w.Valid })
	switch {
	case len(t.Windows) == 0:
		return Answer{Lead: "There is nothing to judge: the run has no windows.", Tone: doubtful}
	case len(valid) == 0:
		return Answer{Lead: "No. No window is valid, so no figure here can be relied on.", Tone: unsound}
	}

	if faults := t.faults(valid); len(faults) > 0 {
		verdict := "Only in part: "
		if !slices.ContainsFunc(valid, countsAgree) {
			verdict = "Not until this is explained: "
		}
		return Answer{Lead: verdict + strings.Join(faults, "; ") + ".", Tone: doubtful}
	}

	soundParts := []string{allValid(len(valid))}
	if !slices.ContainsFunc(valid, lacksComparedCounts) {
		soundParts = append(soundParts, "the servers' counts match the client's")
	}
	if !slices.ContainsFunc(valid, lacksMeasuredEnergy) {
		soundParts = append(soundParts, "the energy is measured")
	}
	lead := "Yes: " + reason.ListWithAnd(soundParts) + "."

	if caveats := t.caveats(valid); len(caveats) > 0 {
		return Answer{Lead: lead + " But " + reason.ListWithAnd(caveats) + ".", Tone: caveat}
	}
	return Answer{Lead: lead, Tone: sound}
}

func allValid(count int) string {
	switch count {
	case 1:
		return "its one window is valid"
	case 2:
		return "both windows are valid"
	}
	return fmt.Sprintf("all %d windows are valid", count)
}

func (t *teller) windowsWith(wanted func(*run.MeasuredWindow) bool) []*run.MeasuredWindow {
	return slices.DeleteFunc(slices.Clone(t.Windows), func(w *run.MeasuredWindow) bool { return !wanted(w) })
}

// faults returns a clause for each thing that cannot be relied on.
func (t *teller) faults(valid []*run.MeasuredWindow) (clauses []string) {
	tell := func(format string, isFaulty func(*run.MeasuredWindow) bool) {
		if windows := t.windowsWith(isFaulty); len(windows) > 0 {
			clauses = append(clauses, fmt.Sprintf(format, t.name(windows)))
		}
	}

	tell("do not use %s", func(w *run.MeasuredWindow) bool { return !w.Valid })
	tell("the client's figures are invalid in %s", func(w *run.MeasuredWindow) bool {
		return w.Valid && w.Figures.IsInvalid("client_requests")
	})
	tell("the servers' figures are invalid in %s, though not the client's", func(w *run.MeasuredWindow) bool {
		return w.Valid && w.HasFaultyMetrics()
	})
	tell("the energy is invalid in %s", func(w *run.MeasuredWindow) bool {
		return w.Valid && w.HasEnergyGrade(schema.GradeInvalid)
	})
	tell("the energy leaves out busy GPUs in %s", func(w *run.MeasuredWindow) bool {
		return w.Valid && slices.Contains(w.Warnings, reason.BusyGPULeftOut.Code)
	})
	tell("the energy is little more than a guess in %s", func(w *run.MeasuredWindow) bool {
		return w.HasEnergyGrade(schema.GradeEstimated) && largestError([]*run.MeasuredWindow{w}) > guessPercent
	})

	if percent := worstMismatch(valid); percent > 0 {
		clauses = append(clauses, fmt.Sprintf("the servers' counts differ from the client's by up to %.0f%%", percent))
	}
	return clauses
}

// name lists a few windows, and counts more.
func (t *teller) name(windows []*run.MeasuredWindow) string {
	if len(windows) > maxNamed {
		return fmt.Sprintf("%d of the %d windows", len(windows), len(t.Windows))
	}

	var names []string
	for _, w := range windows {
		names = append(names, w.Name)
	}
	return reason.ListWithAnd(names)
}

// worstMismatch is in percent. It is 0 if all counts agree.
func worstMismatch(windows []*run.MeasuredWindow) (percent float64) {
	for _, w := range windows {
		if m, differs := w.WorkMismatch(); differs {
			percent = max(percent, m.Percent())
		}
	}
	return percent
}

func countsAgree(w *run.MeasuredWindow) bool {
	_, differs := w.WorkMismatch()
	return !differs
}

// lacksComparedCounts is also true if input tokens differ, which is no fault, and no agreement either.
func lacksComparedCounts(w *run.MeasuredWindow) bool {
	_, inputDiffers := w.Mismatch("prompt_tokens")
	return inputDiffers || !w.MetricsValid || !maybe.Known(w.Figures.Value("output_tokens_diff"))
}

func lacksMeasuredEnergy(w *run.MeasuredWindow) bool { return !w.HasEnergyGrade(schema.GradeMeasured) }

// caveats returns a clause for each thing that makes sound figures less sure, or fewer.
func (t *teller) caveats(valid []*run.MeasuredWindow) (clauses []string) {
	isEstimate := func(w *run.MeasuredWindow) bool { return w.HasEnergyGrade(schema.GradeEstimated) }
	if estimated := t.windowsWith(isEstimate); len(estimated) > 0 {
		clause := "the energy is an estimate"
		if len(estimated) < len(valid) {
			clause += " in " + t.name(estimated)
		}
		if percent := largestError(estimated); maybe.Known(percent) {
			clause += fmt.Sprintf(" (to within %.0f%%)", math.Ceil(percent))
		}
		clauses = append(clauses, clause)
	}

	if missingMetrics(t.Summary.Targets) != nil {
		clauses = append(clauses, "no server's metrics back the client's figures")
	}
	if slices.ContainsFunc(t.Summary.Findings, func(f schema.Finding) bool { return f.Code == reason.FewRequests.Code }) {
		clauses = append(clauses, "some figures rest on few requests")
	}
	if len(t.Summary.Warnings) > 0 {
		clauses = append(clauses, "the warnings below apply")
	}
	return clauses
}

// largestError is in percent of the estimate. It is NaN if a bound is unknown.
func largestError(windows []*run.MeasuredWindow) (percent float64) {
	for _, w := range windows {
		value := w.Figures.Value(energy)
		percent = max(percent, 100*(value-w.Figures.Low(energy))/value, 100*(w.Figures.High(energy)-value)/value)
	}
	return percent
}
