package stats

import (
	"cmp"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
)

// SeriesInWindow is one series over one window.
type SeriesInWindow struct {
	ID     int32
	Metric capture.Metric

	group int32
	// These chain the entries of its group, and those of its series in the groups that are open.
	nextInGroup, beforeInSeries entryLink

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

	seen      bool // if only as a NaN
	lastEntry entryLink
}

// move is how a series came to its reading.
type move struct {
	before, value, rise float64
	sinceNS             int64
	step                signals.Step
}

// moveTo takes the value of m as a reading in the endpoint's last scrape, and fills in the rest of m.
func (s *seriesState) moveTo(m *move, e *seriesEndpoint) {
	if s.lastNS < e.restartedNS && e.restartedNS < e.lastNS { // it was gone after the restart, and so is new
		*s = seriesState{seen: true, lastEntry: s.lastEntry}
	}

	m.before = s.last
	m.sinceNS = s.lastNS
	m.rise, m.step = s.counter.Next(m.value, e.restartedNS == e.lastNS)
	s.last = m.value
	s.lastNS = e.lastNS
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
