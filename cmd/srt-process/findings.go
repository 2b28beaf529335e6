package main

import (
	"cmp"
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

// findingLines tells what was seen at one worker once, with the first window's numbers. It leaves out what a limit or a warning tells.
func findingLines(s *schema.Summary) (lines []string) {
	windows := windowsByID(s)

	type kind struct{ code, worker string }
	lineOf := map[kind]int{}
	alsoIn := map[int][]string{} // by line
	for _, f := range s.Findings {
		if f.WindowID == nil || reason.Of(f.Code).OfSweep {
			lines = append(lines, f.Message)
			continue
		}

		w := windows[*f.WindowID]
		if f.InLimits || reason.RepeatsWarning(f.Code, w.Warnings) {
			continue
		}

		key := kind{f.Code, *cmp.Or(f.Worker, new(""))}
		line, told := lineOf[key]
		if !told {
			line = len(lines)
			lineOf[key] = line
			lines = append(lines, f.Message)
		}
		if names := alsoIn[line]; len(names) == 0 || names[len(names)-1] != w.Name {
			alsoIn[line] = append(names, w.Name)
		} else if len(names) == 1 { // another GPU of that worker
			lines = append(lines, f.Message)
		}
	}

	for line, names := range alsoIn {
		if len(names) > 1 {
			lines[line] = strings.TrimSuffix(lines[line], ".") + "; likewise in " + reason.ListNames(names[1:]) + "."
		}
	}
	return lines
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
