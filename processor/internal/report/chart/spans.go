package chart

import (
	"slices"

	"srtscope/processor/internal/run"
)

// Span is a window on the time axis.
type Span struct {
	Name  string   `json:"name"`
	FromS *float64 `json:"from"`
	ToS   *float64 `json:"to"`
	// Doubt is "" if the window and its metrics are sound.
	Doubt string `json:"doubt,omitempty"`
}

// spans returns one for each window.
func (c *Charts) spans() []Span {
	var startsNS []int64
	for _, w := range c.run.Windows {
		if w.StartNS != nil {
			startsNS = append(startsNS, *w.StartNS)
		}
	}
	slices.Sort(startsNS)

	spans := []Span{}
	for _, w := range c.run.Windows {
		spans = append(spans, c.spanOf(w, startsNS))
	}
	return spans
}

// spanOf takes the starts of all windows, in order.
func (c *Charts) spanOf(w *run.MeasuredWindow, startsNS []int64) Span {
	span := Span{Name: w.Name}
	switch {
	case isPlaced(w):
		span.FromS = new(c.seconds(*w.StartNS))
		span.ToS = new(c.seconds(*w.EndNS))
	case w.StartNS != nil && !w.Completed():
		span.FromS = new(c.seconds(*w.StartNS))
		span.ToS = new(max(*span.FromS, c.nextStartS(*w.StartNS, startsNS)))
	}

	switch {
	case !w.Valid:
		span.Doubt = "not valid"
	case w.HasFaultyMetrics():
		span.Doubt = "server metrics not valid"
	}
	return span
}

// nextStartS is the latest that a window which never ended can have run: until the next began, or the run ended.
func (c *Charts) nextStartS(afterNS int64, startsNS []int64) float64 {
	next, _ := slices.BinarySearch(startsNS, afterNS+1)
	if next == len(startsNS) {
		return c.LengthS
	}
	return min(c.LengthS, c.seconds(startsNS[next]))
}

func isPlaced(w *run.MeasuredWindow) bool { return w.StartNS != nil && w.EndNS != nil }
