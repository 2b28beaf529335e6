package stats

import (
	"math"

	"srtscope/processor/internal/capture"
)

// This file is the fast path of Series. Most scrapes lie well inside one window, and most series are counters
// that only climb. For those, one step from the first reading to the last gives what all the steps between would.

// climb is how far a series has come since the reading in its seriesState.
type climb struct {
	last   float64
	lastNS int64   // 0 if it is not climbing
	area   float64 // under its readings, in value × seconds
}

// steadyGroup returns the group of the current scrape, if that has only one and lies well inside it. Else it returns nil.
func (t *Series) steadyGroup() *openGroup {
	if len(t.touched) != 1 || t.plainOnly {
		return nil
	}

	group := t.touched[0]
	if !group.hasInterval || !group.interval.sure || group.toNS >= latestNS(group.Window) {
		return nil
	}
	return group.openGroup
}

// setSteady ends the endpoint's climbs, unless they go on in the same group.
func (t *Series) setSteady(e *seriesEndpoint, group *openGroup) {
	if e.steady != nil && e.steady != group {
		for _, s := range e.steady.series {
			t.endClimb(e, s.ID)
		}
	}
	e.steady = group
}

// addSteady takes a scrape that has a steadyGroup.
func (t *Series) addSteady(e *seriesEndpoint, s *capture.Scrape) {
	over := t.touched[0].interval

	for i, id := range s.Series {
		value := s.Values[i]
		c := &t.climbs[id]
		if c.lastNS == over.fromNS && value >= c.last && value <= math.MaxFloat64 {
			c.area += (c.last + (value-c.last)/2) * over.insideS
			c.last = value
			c.lastNS = over.toNS
			continue
		}

		t.endClimb(e, id)
		t.addSample(e, id, value)
		if state := &t.states[id]; state.lastNS == over.toNS && state.counter.IsAt(value) {
			*c = climb{last: value, lastNS: over.toNS}
		}
	}
}

// endClimb brings a series' state and its figures up to its last reading.
func (t *Series) endClimb(e *seriesEndpoint, id int32) {
	c := t.climbs[id]
	t.climbs[id] = climb{}
	state := &t.states[id]
	if c.lastNS <= state.lastNS {
		return
	}

	over := NewInterval(state.lastNS, c.lastNS, e.steady.Window)
	rise, _ := state.counter.Next(c.last, false)
	state.last = c.last
	state.lastNS = c.lastNS

	s := e.steady.find(state.number, id)
	s.LastNS = c.lastNS
	s.Readings.Add(c.last)
	s.Increase.Add(rise, over)
	s.Mean.Merge(Mean{Sum: c.area, Weight: over.insideS})
}
