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

// outagesIn returns those of a place's worker that touch its window, from the longest.
func (c *Charts) outagesIn(at Place) []Mark {
	if at.Window == NoWindow {
		return nil
	}
	span := c.Windows[at.Window]
	return slices.DeleteFunc(longestMarks(c.marksOf(at.Worker)), func(m Mark) bool {
		touches := m.FromS <= maybe.Of(span.ToS) && maybe.Of(m.ToS) >= maybe.Of(span.FromS)
		return !touches
	})
}

// OutageEndingInRestart returns the times of one at a place, to a millisecond. Without one they are 0.
func (c *Charts) OutageEndingInRestart(at Place) (fromNS, toNS int64) {
	for _, outage := range c.outagesIn(at) {
		endsIt := func(m Mark) bool { return m.isRestart() && m.FromS == *outage.ToS }
		if slices.ContainsFunc(c.marksOf(at.Worker), endsIt) {
			return c.startNS + int64(outage.FromS*1e9), c.startNS + int64(*outage.ToS*1e9)
		}
	}
	return 0, 0
}

// WholeOutage shows one that reaches beyond its window.
var WholeOutage Kind = wholeOutageKind{}

type wholeOutageKind struct{}

func (wholeOutageKind) links(c *Charts, at Place) []Link {
	outages := c.outagesIn(at)
	longest := slices.IndexFunc(outages, func(m Mark) bool {
		span := c.Windows[at.Window]
		return m.FromS < *span.FromS || *m.ToS > *span.ToS
	})
	if longest < 0 {
		return nil
	}

	links := c.Links(Place{Window: NoWindow, Worker: at.Worker}, Running, Work)
	if len(links) == 0 {
		return nil
	}
	links[0].Text = "The whole outage"
	links[0].FromS = &outages[longest].FromS
	links[0].ToS = outages[longest].ToS
	return links[:1]
}
