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

	restartNS int64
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

// RestartEndingOutage returns the time of a restart that ends an outage of the place's worker, in its window. Without one it is 0.
func (c *Charts) RestartEndingOutage(at Place) (ns int64) {
	if at.Window == NoWindow {
		return 0
	}

	span := c.Windows[at.Window]
	marks := c.marksOf(at.Worker)
	for _, outage := range marks {
		touches := outage.FromS <= maybe.Of(span.ToS) && maybe.Of(outage.ToS) >= maybe.Of(span.FromS)
		endsIt := func(m Mark) bool { return m.isRestart() && m.FromS == maybe.Of(outage.ToS) }
		if place := slices.IndexFunc(marks, endsIt); touches && place >= 0 {
			return marks[place].restartNS
		}
	}
	return 0
}
