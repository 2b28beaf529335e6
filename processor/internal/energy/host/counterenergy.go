package host

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// energy returns that of a window, unless the counter misses the window or hardly counts in it.
func (c *counter) energy(part *engine.HostPart, name string, w *window.Window) Energy {
	if len(c.counts) == 0 {
		return unknownFor(reason.HostNotCovered.Detailf("%s has no reading", name))
	}
	c.settle(part)

	first, last := c.counts[0], c.counts[len(c.counts)-1]
	if why, holds := checkBracket(name, first.unix, last.lastSeen(), w); !holds {
		return unknownFor(why)
	}

	stillS := c.stillS(w)
	switch {
	case len(c.counts) == 1 && part != engine.RAPLPackage: // some CPUs have a dram zone that never counts
		return Energy{Amount: stats.Exactly(0)}
	case stillS > w.DurationS()/2 && (last.heldS >= stallS || len(c.counts) == 1):
		return unknownFor(reason.HostReadingImpossible.Detailf(
			"the counter of %s does not move in the last %.1f s of the window", name, stillS))
	}

	e, resetS := c.addUp(name, w)
	switch {
	case resetS > w.DurationS()/2:
		return unknownFor(reason.HostReadingImpossible.Detailf("the counter of %s is reset or jumps for most of the window", name))
	case e.Low == 0 && len(e.Limits) == 0: // the window holds no whole interval
		e.limit(reason.HostReadingsSparse.Detail())
	}
	e.High = max(e.High, e.Value)
	return e
}

// stillS returns how much of a window comes after the counter's last change.
func (c *counter) stillS(w *window.Window) float64 {
	last := c.counts[len(c.counts)-1]
	return max(0, w.End-max(last.unix, w.Start))
}

// addUp counts in Low the intervals that lie inside the window for certain, and in High all that may touch it.
// resetS is how much of the window lies in intervals with a reset or a jump.
func (c *counter) addUp(name string, w *window.Window) (e Energy, resetS float64) {
	span := window.Span{From: w.Start, To: w.End}
	inner := window.Span{From: w.Start + w.UncertaintyS, To: w.End - w.UncertaintyS}
	outer := window.Span{From: w.Start - w.UncertaintyS, To: w.End + w.UncertaintyS}
	stale := reason.HostReadingsStale.Detailf("the counter of %s keeps one value for seconds", name)

	// No interval holds the time before the first value, or after the last.
	first, last := c.counts[0], c.counts[len(c.counts)-1]
	unseenS := max(0, first.unix-outer.From) + max(0, outer.To-last.earliest())
	e.High = c.mostW * unseenS
	e.Value = maybe.Or(c.powerNear(len(c.counts)), 0) * c.stillS(w)
	if c.stillS(w) > 0 && last.heldS >= stallS {
		e.limit(stale)
	}

	for i := max(c.firstAfter(outer.From), 1); i < len(c.counts); i++ {
		s := c.step(i)
		earliest := s.from.earliest()
		if earliest >= outer.To {
			break
		}

		used, why := c.used(i)
		insideS := s.overlapS(s.from.unix, span)
		e.Value += used.Value * insideS / s.lengthS()
		if earliest >= inner.From && s.to.unix <= inner.To {
			e.Low += used.Low
			e.High += used.High
		} else {
			// A long gap at the edge holds far more than the window's part of it can.
			e.High += min(used.High, c.mostW*(s.overlapS(earliest, outer)+c.pace.IntervalS()))
			if s.lengthS() > schema.MaxSampleGapS && insideS > 0 && why != reason.HostReadingsStale {
				e.limit(reason.HostReadingsSparse.Detail())
			}
		}

		switch why {
		case nil:
		case reason.HostCounterReset:
			resetS += insideS
			e.limit(why.Detailf("the counter of %s goes from %.0f J to %.0f J in %.1f s", name, s.from.joules, s.to.joules, s.lengthS()))
		case reason.HostReadingsStale:
			e.limit(stale)
		default:
			e.limit(why.Detail())
		}
	}
	return e, resetS
}

// used returns the energy of interval i, and why it is in doubt, if it is.
func (c *counter) used(i int) (stats.Amount, *reason.Reason) {
	s := c.step(i)
	hasStalled := s.from.heldS >= stallS
	if c.isSound[i] && !hasStalled && !c.mayHideWrap(s) {
		return stats.Exactly(s.riseJ()), nil
	}

	amount := stats.Amount{High: c.mostW * s.longestS()}
	amount.Value = c.powerNear(i) * s.lengthS()
	why := reason.HostCounterReset
	switch {
	case c.isSound[i] && hasStalled:
		why = reason.HostReadingsStale
		amount.Low = s.riseJ()
		if amount.Value < 2*s.riseJ() { // it has caught up
			amount.Value = s.riseJ()
		}
	case c.isSound[i]:
		why = reason.HostReadingsSparse
		amount.Low = s.riseJ()
		if amount.Value < s.riseJ()+c.highestJ/2 { // no wrap is the likelier
			amount.Value = s.riseJ()
		}
	case c.isOutlier(i-1) || c.isOutlier(i): // a fall beside one is no wrap
	case s.riseJ() < 0 && s.to.joules <= amount.High: // it has counted that much since it was 0
		why = reason.HostCounterWrapped
		amount.Low = s.to.joules
	}

	amount.Value = min(max(maybe.Or(amount.Value, 0), amount.Low), amount.High)
	return amount, why
}

// mayHideWrap reports whether the counter can have gone all the way round between two readings.
func (c *counter) mayHideWrap(s step) bool {
	rangeJ := c.highestJ
	if s.lengthS() <= longestStepS(&c.pace) { // a counter that began near 0 would put every interval in doubt
		rangeJ = max(rangeJ, leastRangeJ)
	}
	return s.riseJ()+rangeJ <= c.mostW*s.longestS()
}

// powerNear returns the mean power of the nearest known intervals before and after interval i, or NaN.
func (c *counter) powerNear(i int) float64 {
	var joules, seconds float64
	for _, direction := range []int{-1, +1} {
		for distance := 1; distance <= maxSearch; distance++ {
			other := i + direction*distance
			if other < 1 || other >= len(c.counts) {
				break
			}
			if s := c.step(other); c.isSound[other] && !c.mayHideWrap(s) {
				joules += s.riseJ()
				seconds += s.lengthS()
				break
			}
		}
	}
	return joules / seconds
}
