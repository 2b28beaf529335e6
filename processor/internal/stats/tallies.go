package stats

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/signals"
)

// tallyInWindow is one tally of an endpoint over one window.
type tallyInWindow struct {
	signals.Tally
	Increase
	usable bool
	// straddling is the whole rise in the intervals that hold a bound.
	straddling float64
}

func (s *serverWindow) addRise(rise signals.Rise, over *Interval) {
	for len(s.tallies) <= rise.Place {
		s.tallies = append(s.tallies, tallyInWindow{})
	}

	tally := &s.tallies[rise.Place]
	tally.Tally = rise.Tally
	tally.Add(rise.Amount, over)
	tally.usable = tally.usable || rise.Usable
	tally.Incomplete = tally.Incomplete || rise.AtLeast
	if over.overlaps() && over.inside < 1 {
		tally.straddling += rise.Amount
	}
}

// noteVanished takes the upper bound from a tally that lost a series before the window's end.
func (s *serverWindow) noteVanished(v signals.Vanished) {
	if v.LastNS >= s.coverage.fromNS && v.LastNS < s.coverage.toNS {
		s.vanished.SetBit(&s.vanished, v.Place, 1)
	}
}

// settleTallies follows the pass.
func (s *serverWindow) settleTallies() {
	for place := range s.tallies {
		if s.vanished.Bit(place) == 1 {
			s.tallies[place].Incomplete = true
		}
	}
	s.chooseSources()
}

// chooseSources keeps one source of each signal for the whole window, since two would count the same work twice.
func (s *serverWindow) chooseSources() {
	var chosen [engine.NumSignals]*tallyInWindow
	for i := range s.tallies {
		tally := &s.tallies[i]
		if best := chosen[tally.Signal]; tally.usable && (best == nil || tally.isPreferredTo(best)) {
			chosen[tally.Signal] = tally
		}
	}

	for i := range s.tallies {
		tally := &s.tallies[i]
		best := chosen[tally.Signal]
		tally.Known = tally.Known && best != nil && tally.Source == best.Source
	}
}

func (t *tallyInWindow) isPreferredTo(other *tallyInWindow) bool {
	if ours, theirs := t.Sure+t.Doubtful, other.Sure+other.Doubtful; t.Signal.TakesMost() && ours != theirs {
		return ours > theirs
	}
	return t.Source < other.Source
}

// count returns the interpolated increase of a count, or NaN.
func (s *serverWindow) count(signal engine.Signal) float64 {
	for _, tally := range s.tallies {
		if tally.Known && tally.Signal == signal && tally.Term == signals.Sum {
			return tally.Inside
		}
	}
	return maybe.Unknown
}
