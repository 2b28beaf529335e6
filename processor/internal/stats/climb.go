package stats

import (
	"math"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
)

// This file is the fast path of Series. Most scrapes lie well inside one window, and most series stay or climb.
// For those, one step from the first reading to the last gives what all the steps between would.

// climbs follows an endpoint for as long as its scrapes have the same series, and lie well inside the same window.
type climbs struct {
	list    *capture.SeriesList // of its last scrape
	group   *SeriesGroup        // nil if nothing is climbing
	untilNS int64               // the time of the last scrape that they took
	each    []climb             // by the place in list
}

// climb is how far a series has come since the reading in its seriesState.
type climb struct {
	last float64 // NaN if it is not climbing
	area float64 // under its readings, in value × seconds
}

// steadyGroup returns the group of the current scrape, if that has only one and lies well inside it. Else it returns nil.
func (t *Series) steadyGroup() *SeriesGroup {
	if len(t.touched) != 1 || t.plainOnly {
		return nil
	}

	group := t.touched[0]
	if !group.hasInterval || !group.interval.sure || group.toNS >= latestNS(group.Window) {
		return nil
	}
	return group.SeriesGroup
}

// keepClimbing reports whether a scrape is for addSteady. It ends the endpoint's climbs, unless they go on in it.
func (t *Series) keepClimbing(e *seriesEndpoint, s *capture.Scrape) bool {
	c := &e.climbs
	group := t.steadyGroup()
	if s.List != c.list { // series that churn would only begin climbs
		group = nil
	}

	if group != c.group {
		t.endClimbs(c)
		c.group = group
	}
	c.list = s.List
	return group != nil
}

func (t *Series) addSteady(e *seriesEndpoint, s *capture.Scrape) {
	over := t.touched[0].interval
	all := &e.climbs
	for len(all.each) < len(s.Values) {
		all.each = append(all.each, climb{last: maybe.Unknown})
	}

	for place, value := range s.Values {
		c := &all.each[place]
		if value >= c.last && value <= math.MaxFloat64 {
			c.area += (c.last + (value-c.last)/2) * over.insideS
			c.last = value
			continue
		}

		t.endClimb(all, place)
		if state := t.addSample(e, s, place); state.lastNS == over.toNS && state.counter.IsAt(value) {
			c.last = value
		}
	}
	all.untilNS = over.toNS
}

func (t *Series) endClimbs(all *climbs) {
	for place := range all.each {
		t.endClimb(all, place)
	}
	all.each = all.each[:0]
}

// endClimb brings a series' state and its figures up to its last reading.
func (t *Series) endClimb(all *climbs, place int) {
	c := all.each[place]
	all.each[place] = climb{last: maybe.Unknown}
	if math.IsNaN(c.last) {
		return
	}

	state := t.states.At(all.list.IDs[place])
	if state.lastNS == all.untilNS {
		return
	}

	s := t.entryOf(state, all.group)
	if s == nil { // a page could not be read back, and the Store's error ends the pass
		return
	}

	over := NewInterval(state.lastNS, all.untilNS, all.group.Window)
	rise, _ := state.counter.Next(c.last, false)
	state.last = c.last
	state.lastNS = all.untilNS

	s.LastNS = all.untilNS
	s.Readings.Add(c.last)
	s.Increase.Add(rise, over)
	s.Mean.Merge(Mean{Sum: c.area, Weight: over.insideS})
}
