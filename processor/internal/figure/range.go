package figure

import (
	"fmt"
	"math"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
)

// share is the unit of a figure from 0 to 1.
const share = "share"

// possibleRange returns what a figure of the servers can be.
func (f *Figure) possibleRange(facts *Facts) (least, most float64) {
	switch {
	case f.Most != nil:
		return f.Least, maybe.Or(f.Most(facts), math.Inf(1))
	case f.Unit == share:
		return f.Least, 1
	}
	return f.Least, math.Inf(1)
}

// keepWithin narrows an entry's bounds to what the figure can be. A value outside that makes the entry invalid.
func (e *Entry) keepWithin(least, most float64) {
	rounding := 1e-9 * max(1, math.Abs(e.Value))
	if e.Value < least-rounding || e.Value > most+rounding {
		e.doubt = reason.FigureImpossible
		return
	}

	clamp := func(number float64) float64 { return min(max(number, least), most) }
	e.Value = clamp(e.Value)
	e.Low = clamp(e.Low)
	e.High = clamp(e.High)
}

// Impossible describes the figures that are outside what they can be, as in "cache_hit_rate is 1.5".
func (s Set) Impossible() (described []string) {
	for _, entry := range s {
		if entry.doubt == reason.FigureImpossible {
			described = append(described, fmt.Sprintf("%s is %.6g", entry.Figure.Name, entry.Value))
		}
	}
	return described
}
