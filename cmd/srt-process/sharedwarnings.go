package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"srtscope/internal/reason"
)

var (
	codeInWarning = regexp.MustCompile(`\(([a-z_]+)\)(; |$)`)
	// particulars are the words that differ from one run to the next: addresses, paths, and any with a digit.
	particulars = regexp.MustCompile(`\S*[0-9/]\S*`)
)

// sharedWarnings gathers the warnings of several runs, so that each kind is told once.
type sharedWarnings struct {
	all    []*sharedWarning
	byKind map[string]*sharedWarning
	runs   int
}

type sharedWarning struct {
	first   string
	names   []string // of its runs
	lastRun int
	// differs means that some case has other words than the first.
	differs bool
}

// add takes the warnings of one run.
func (s *sharedWarnings) add(name string, warnings []string) {
	if s.byKind == nil {
		s.byKind = map[string]*sharedWarning{}
	}
	s.runs++

	for _, text := range warnings {
		kind := kindOf(text)
		if s.byKind[kind] == nil {
			s.byKind[kind] = &sharedWarning{first: text}
			s.all = append(s.all, s.byKind[kind])
		}

		known := s.byKind[kind]
		known.differs = known.differs || text != known.first
		if known.lastRun != s.runs {
			known.lastRun = s.runs
			known.names = append(known.names, name)
		}
	}
}

// kindOf returns a warning's code or, if it has none, its words without their particulars.
func kindOf(warning string) string {
	if match := codeInWarning.FindStringSubmatch(warning); match != nil && reason.Of(match[1]).Kind != 0 {
		return match[1]
	}
	return particulars.ReplaceAllString(warning, "")
}

// lines gives those of the most runs first.
func (s *sharedWarnings) lines() (lines []string) {
	slices.SortStableFunc(s.all, func(a, b *sharedWarning) int { return cmp.Compare(len(b.names), len(a.names)) })
	for _, warning := range s.all {
		lines = append(lines, warning.line())
	}
	return lines
}

func (w *sharedWarning) line() string {
	switch {
	case !w.differs:
		return reason.ListNames(w.names) + ": " + w.first
	case len(w.names) == 1:
		return fmt.Sprintf("%s: %s; there are more like it", w.names[0], w.first)
	}
	return fmt.Sprintf("%s: %s; there is one like it for %s", w.names[0], w.first, reason.ListNames(w.names[1:]))
}
