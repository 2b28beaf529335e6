package stats

import (
	"cmp"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/signals"
)

// SeriesInWindow is one series over one window. Its fields are exported so that it can be kept in a file until the pass ends.
type SeriesInWindow struct {
	ID int32
	// Seen means that it had a sample inside the window, if only a NaN.
	Seen bool
	// Odd means that it moved as no counter does.
	Odd bool
	// LastNS is the time of its last reading for the window.
	LastNS int64

	Increase Increase
	Mean     Mean
	Readings Extremes // inside the window
}

// seriesState is where one series stands.
type seriesState struct {
	counter signals.Counter
	last    float64
	lastNS  int64 // 0 before its first reading
	number  int32 // within its endpoint, from 1
}

// move is how a series came to its reading.
type move struct {
	before, value, rise float64
	sinceNS             int64
	step                signals.Step
}

// moveTo takes a reading in the endpoint's last scrape.
func (s *seriesState) moveTo(value float64, e *seriesEndpoint) move {
	if s.lastNS < e.restartedNS && e.restartedNS < e.lastNS { // it was gone after the restart, and so is new
		*s = seriesState{number: s.number}
	}

	m := move{before: s.last, value: value, sinceNS: s.lastNS}
	m.rise, m.step = s.counter.Next(value, e.restartedNS == e.lastNS)
	s.last = value
	s.lastNS = e.lastNS
	return m
}

func (s *SeriesInWindow) add(m *move, g *touchedGroup) {
	s.Seen = s.Seen || g.inside
	if !maybe.Known(m.value) {
		return
	}
	s.LastNS = g.toNS
	if g.inside {
		s.Readings.Add(m.value)
	}

	switch {
	case !g.hasInterval:
	case m.sinceNS == g.interval.fromNS:
		s.addRise(m, g.interval)
		s.Mean.AddLevel(m.before, m.value, g.interval)
	default: // it is new, and so rose from 0, or was missing for a time
		s.addRise(m, NewInterval(cmp.Or(m.sinceNS, g.interval.fromNS), g.toNS, g.Window))
		if g.inside {
			s.Mean.AddLevel(m.value, m.value, g.interval)
		}
	}
}

func (s *SeriesInWindow) addRise(m *move, over *Interval) {
	s.Increase.Add(m.rise, over)
	switch m.step {
	case signals.Reset:
		s.Increase.Incomplete = true
	case signals.Odd:
		s.Odd = true
	}
}
