package main

import (
	"strings"

	"srtscope/internal/reason"
	"srtscope/schema"
)

func limitLines(s *schema.Summary) (lines []string) {
	for _, limit := range s.Limits {
		lines = append(lines, limit.Message)
	}
	return lines
}

// findingLine is a finding, and the windows in which the same was seen at its worker. Its own comes first.
type findingLine struct {
	message string
	windows []string
}

func (l *findingLine) String() string {
	if len(l.windows) < 2 {
		return l.message
	}
	return strings.TrimSuffix(l.message, ".") + "; likewise in " + reason.ListNames(l.windows[1:]) + "."
}

// findingLines tells what was seen at one worker once, with the first window's numbers. It leaves out what a limit or a warning tells.
func findingLines(s *schema.Summary) (texts []string) {
	windows := windowsByID(s)

	type kind struct{ code, worker string }
	var lines []*findingLine
	firstOf := map[kind]*findingLine{}
	for _, f := range s.Findings {
		if f.WindowID == nil || reason.Of(f.Code).OfSweep {
			lines = append(lines, &findingLine{message: f.Message})
			continue
		}

		w := windows[*f.WindowID]
		if f.InLimits || reason.RepeatsWarning(f.Code, w.Warnings) {
			continue
		}

		key := kind{code: f.Code}
		if f.Worker != nil {
			key.worker = *f.Worker
		}
		switch first := firstOf[key]; {
		case first == nil:
			firstOf[key] = &findingLine{message: f.Message, windows: []string{w.Name}}
			lines = append(lines, firstOf[key])
		case first.windows[0] == w.Name: // another GPU of that worker
			lines = append(lines, &findingLine{message: f.Message})
		case first.windows[len(first.windows)-1] != w.Name:
			first.windows = append(first.windows, w.Name)
		}
	}

	for _, line := range lines {
		texts = append(texts, line.String())
	}
	return texts
}

func windowsByID(s *schema.Summary) map[string]*schema.WindowRow {
	windows := map[string]*schema.WindowRow{}
	for i, w := range s.Windows {
		if w.WindowID != nil {
			windows[*w.WindowID] = &s.Windows[i]
		}
	}
	return windows
}
