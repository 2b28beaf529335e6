package decide

import (
	"cmp"
	"fmt"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
)

// warningsOf tells what may make the configurations' repeats fewer than they seem, or no true repeats.
func warningsOf(configs []*Configuration) (warnings []string) {
	for _, c := range configs {
		warnings = append(warnings, c.warnings...)
		for _, m := range c.members {
			warnings = append(warnings, m.leftOutWindows()...)
			warnings = append(warnings, m.mixedModels()...)
		}
		warnings = append(warnings, c.copies()...)
		warnings = append(warnings, c.unlikeRuns()...)
	}
	return warnings
}

// warningsOfWindow passes on the problems whose codes alone would not tell what to do.
func warningsOfWindow(w *run.MeasuredWindow, dir string) (warnings []string) {
	for _, problem := range w.Problems {
		switch {
		case problem.Code == reason.AttemptsDiffer.Code:
			warnings = append(warnings, fmt.Sprintf("%s of %s: %s (%s)", w.Name, dir, problem.Message, problem.Code))
		case problem.Code == reason.WindowIncomplete.Code && !knowsItsLoad(w):
			warnings = append(warnings, fmt.Sprintf("%s of %s: %s", w.Name, dir, problem.Message))
		}
	}
	return warnings
}

func (m *member) leftOutWindows() []string {
	if len(m.windows) == 0 {
		return []string{m.Dir + " has no window: process it with --result, or run the client under `srt-capture window`"}
	}

	var invalid []string
	for _, w := range m.windows {
		if !w.Valid {
			invalid = append(invalid, fmt.Sprintf("%s (%s)", w.Name, strings.Join(whyNotValid(w), ", ")))
		}
	}
	if len(invalid) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("in %s, what is not valid is left out: %s", m.Dir, reason.ListNames(invalid))}
}

func whyNotValid(w *run.MeasuredWindow) []string {
	if w.Status == nil {
		return []string{missing}
	}
	if codes := reason.Spoiling(w.Reasons); len(codes) > 0 {
		return codes
	}
	return []string{reason.WindowIncomplete.Code}
}

// mixedModels warns of points of one run whose repeats asked for different models. Between runs, unlikeRuns does.
func (m *member) mixedModels() (warnings []string) {
	for _, p := range (&run.Run{Windows: m.windows}).Points() {
		var models []string
		for _, w := range p.Valid() {
			if w.Model != nil {
				models = append(models, *w.Model)
			}
		}

		models = distinct.Of(models)
		if len(models) > 1 {
			const mixed = "in %s, windows of different models count as repeats: %s; give each model a directory of its own"
			warnings = append(warnings, fmt.Sprintf(mixed, m.Dir, reason.ListNames(models)))
		}
	}
	return warnings
}

// copies warns of runs that share a measurement, as a copy does, or the tables of a job that was still running.
// Each still counts, since only the user can be sure of that.
func (c *Configuration) copies() (warnings []string) {
	originals := map[string]*member{}
	for _, m := range c.members {
		keys := m.measurements()
		var original *member
		for _, key := range keys {
			original = cmp.Or(original, originals[key])
		}
		for _, key := range keys {
			originals[key] = cmp.Or(originals[key], m)
		}

		if original != nil {
			const copied = "%s looks like a copy of %s, which would make %s seem surer than it is: name only one"
			warnings = append(warnings, fmt.Sprintf(copied, m.Dir, original.Dir, c.name))
		}
	}
	return warnings
}

// measurements returns a text for each window, which only a copy of that window has too.
func (m *member) measurements() (keys []string) {
	if len(m.windows) == 0 {
		return []string{m.RunID}
	}
	for _, w := range m.windows {
		keys = append(keys, fmt.Sprintln(m.RunID, maybe.Of(w.StartNS), maybe.Of(w.OutputTokensPerS), maybe.Of(w.ClientTTFTP99S)))
	}
	return keys
}
