package host

import (
	"sort"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

const (
	// leastRangeJ is the smallest value at which the counter of a real CPU wraps: 2^32 units of 15.3 µJ.
	leastRangeJ = 65_532
	// headroom is how much more than it was ever seen to a zone may draw, if that is above its part's MostW.
	headroom = 1.25
	// slackS is allowed beside the time between two readings, which may be next to none.
	slackS = 0.1
	// maxSearch is how many intervals each way are searched for one whose power is known.
	maxSearch = 16
)

// count is one reading of a counter. It was taken at some time in the tookS before unix.
type count struct{ unix, tookS, joules float64 }

// counter is the readings of a RAPL zone. It wraps at a value that the exporter does not tell.
type counter struct {
	counts []count // by time
	pace   stats.Pace

	highestJ float64 // it wraps at no less
	ceilingW float64 // what mostW returns, once it is asked
}

// add passes over a reading that is no later than the last.
func (c *counter) add(next count) {
	if len(c.counts) > 0 {
		s := step{c.counts[len(c.counts)-1], next}
		if s.lengthS() <= 0 {
			return
		}
		c.pace.Add(s.lengthS())
	}
	c.counts = append(c.counts, next)
	c.highestJ = max(c.highestJ, next.joules)
}

// step is the interval between two readings.
type step struct{ from, to count }

func (s step) lengthS() float64 { return s.to.unix - s.from.unix }

func (s step) riseJ() float64 { return s.to.joules - s.from.joules }

// longestS is the most time that can have passed between the two.
func (s step) longestS() float64 { return s.lengthS() + s.from.tookS + slackS }

// overlapS returns how much of the time from one moment to the interval's end lies in a span.
func (s step) overlapS(fromUnix float64, span window.Span) float64 {
	return max(0, min(s.to.unix, span.To)-max(fromUnix, span.From))
}

// isSound reports whether the counter rose, and by no more than the part can draw. A counter may be refreshed only once a second.
func (s step) isSound(part *engine.HostPart) bool {
	return s.riseJ() >= 0 && s.riseJ() <= part.ImpossibleW*max(s.longestS(), 1)
}

// step returns the interval that ends with reading i.
func (c *counter) step(i int) step { return step{c.counts[i-1], c.counts[i]} }

// mostW returns the most that the zone is taken to draw where its counter does not tell.
func (c *counter) mostW(part *engine.HostPart) float64 {
	if c.ceilingW == 0 {
		c.ceilingW = part.MostW
		for i := 1; i < len(c.counts); i++ {
			if s := c.step(i); s.isSound(part) {
				c.ceilingW = max(c.ceilingW, headroom*s.riseJ()/max(s.lengthS(), c.pace.IntervalS()))
			}
		}
	}
	return c.ceilingW
}

// mayHideWrap reports whether the counter can have gone all the way round between two readings.
func (c *counter) mayHideWrap(part *engine.HostPart, s step) bool {
	rangeJ := c.highestJ
	if s.lengthS() <= longestStepS(&c.pace) { // a counter that began near 0 would put every interval in doubt
		rangeJ = max(rangeJ, leastRangeJ)
	}
	return s.riseJ()+rangeJ <= c.mostW(part)*s.longestS()
}

// powerNear returns the mean power of the nearest known intervals before and after interval i, or NaN.
func (c *counter) powerNear(part *engine.HostPart, i int) float64 {
	var joules, seconds float64
	for _, direction := range []int{-1, +1} {
		for distance := 1; distance <= maxSearch; distance++ {
			other := i + direction*distance
			if other < 1 || other >= len(c.counts) {
				break
			}
			if s := c.step(other); s.isSound(part) && !c.mayHideWrap(part, s) {
				joules += s.riseJ()
				seconds += s.lengthS()
				break
			}
		}
	}
	return joules / seconds
}

// used returns the energy of interval i, and why it is in doubt, if it is.
func (c *counter) used(part *engine.HostPart, i int) (stats.Amount, *reason.Reason) {
	s := c.step(i)
	if s.isSound(part) && !c.mayHideWrap(part, s) {
		return stats.Exactly(s.riseJ()), nil
	}

	amount := stats.Amount{High: c.mostW(part) * s.longestS()}
	amount.Value = c.powerNear(part, i) * s.lengthS()
	why := reason.HostCounterReset
	switch {
	case s.isSound(part):
		why = reason.HostReadingsSparse
		amount.Low = s.riseJ()
		if amount.Value < s.riseJ()+c.highestJ/2 { // no wrap is the likelier
			amount.Value = s.riseJ()
		}
	case s.riseJ() < 0 && s.to.joules <= amount.High: // it has counted that much since it was 0
		why = reason.HostCounterWrapped
		amount.Low = s.to.joules
	}

	amount.Value = min(max(maybe.Or(amount.Value, 0), amount.Low), amount.High)
	return amount, why
}

// energy counts in Low the intervals that lie inside the window for certain, and in High all that may touch it.
func (c *counter) energy(part *engine.HostPart, name string, w *window.Window) Energy {
	if len(c.counts) == 0 {
		return unknownFor(reason.HostNotCovered.Detailf("%s has no reading", name))
	}
	first, last := c.counts[0], c.counts[len(c.counts)-1]
	if why, holds := checkBracket(name, first.unix, last.unix, w); !holds {
		return unknownFor(why)
	}

	span := window.Span{From: w.Start, To: w.End}
	inner := window.Span{From: w.Start + w.UncertaintyS, To: w.End - w.UncertaintyS}
	outer := window.Span{From: w.Start - w.UncertaintyS, To: w.End + w.UncertaintyS}

	unseenS := max(0, first.unix-outer.From) + max(0, outer.To-(last.unix-last.tookS))
	e := Energy{Amount: stats.Amount{High: c.mostW(part) * unseenS}}
	var resetS float64

	begin := sort.Search(len(c.counts), func(i int) bool { return c.counts[i].unix > outer.From })
	for i := max(begin, 1); i < len(c.counts); i++ {
		s := c.step(i)
		earliest := s.from.unix - s.from.tookS
		if earliest >= outer.To {
			break
		}

		used, why := c.used(part, i)
		insideS := s.overlapS(s.from.unix, span)
		e.Value += used.Value * insideS / s.lengthS()
		if earliest >= inner.From && s.to.unix <= inner.To {
			e.Low += used.Low
			e.High += used.High
		} else {
			// A long gap at the edge holds far more than the window's part of it can.
			e.High += min(used.High, c.mostW(part)*(s.overlapS(earliest, outer)+c.pace.IntervalS()))
			if s.lengthS() > schema.MaxSampleGapS && insideS > 0 {
				e.limit(reason.HostReadingsSparse.Detail())
			}
		}

		if why == reason.HostCounterReset {
			resetS += insideS
			e.limit(why.Detailf("the counter of %s goes from %.0f J to %.0f J in %.1f s", name, s.from.joules, s.to.joules, s.lengthS()))
		} else if why != nil {
			e.limit(why.Detail())
		}
	}

	switch {
	case resetS > w.DurationS()/2:
		return unknownFor(reason.HostReadingImpossible.Detailf("the counter of %s is reset or jumps for most of the window", name))
	case e.Value == 0 && part == engine.RAPLPackage: // some CPUs have a dram zone that never counts
		return unknownFor(reason.HostReadingImpossible.Detailf("the counter of %s does not move", name))
	case e.Low == 0 && e.Value > 0: // the window holds no whole interval
		e.limit(reason.HostReadingsSparse.Detail())
	}
	e.High = max(e.High, e.Value)
	return e
}
