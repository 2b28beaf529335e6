package decide

import (
	"fmt"
	"strings"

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
		}
		warnings = append(warnings, c.copies()...)
		warnings = append(warnings, c.unlikeRuns()...)
	}
	return distinct(warnings)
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

// copies warns of runs that are the same measurement. Each still counts, since only the user can be sure of that.
func (c *Configuration) copies() (warnings []string) {
	originals := map[string]*member{}
	for _, m := range c.members {
		content := []any{m.RunID}
		for _, w := range m.windows {
			content = append(content, maybe.Of(w.StartNS), maybe.Of(w.OutputTokensPerS), maybe.Of(w.ClientTTFTP99S))
		}

		key := fmt.Sprint(content...)
		if original := originals[key]; original != nil {
			const copied = "%s looks like a copy of %s, which would make %s seem surer than it is: name only one"
			warnings = append(warnings, fmt.Sprintf(copied, m.Dir, original.Dir, c.name))
		} else {
			originals[key] = m
		}
	}
	return warnings
}

// distinct keeps the first of each text.
func distinct(texts []string) (kept []string) {
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			kept = append(kept, text)
		}
	}
	return kept
}
