package chart

import (
	"cmp"
	"math"
	"slices"

	"srtscope/internal/maybe"
)

// maxMarks is those of one section.
const maxMarks = 300

// Mark is an outage of a worker, in which it gave no metrics, or a restart, which has no end.
type Mark struct {
	Subject string   `json:"subject"`
	FromS   float64  `json:"from"`
	ToS     *float64 `json:"to"`
}

func (m Mark) isRestart() bool { return m.ToS == nil }

// longestMarks keeps the restarts before any outage.
func longestMarks(marks []Mark) []Mark {
	lengthS := func(m Mark) float64 { return maybe.Or(maybe.Of(m.ToS)-m.FromS, math.MaxFloat64) }
	slices.SortStableFunc(marks, func(a, b Mark) int { return cmp.Compare(lengthS(b), lengthS(a)) })
	return marks[:min(len(marks), maxMarks)]
}

func (c *Charts) marksOf(worker string) (marks []Mark) {
	for _, s := range c.Sections {
		for _, mark := range s.Marks {
			if mark.Subject == worker {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}

// OutageEndsAt reports whether an outage of the place's worker touches its window, and ends at a time.
func (c *Charts) OutageEndsAt(at Place, ns int64) bool {
	span := c.Windows[at.Window]
	return slices.ContainsFunc(c.marksOf(at.Worker), func(m Mark) bool {
		return !m.isRestart() && *m.ToS == c.seconds(ns) && m.FromS <= maybe.Of(span.ToS) && *m.ToS >= maybe.Of(span.FromS)
	})
}
