package signals

import (
	"srtscope/internal/engine"
	"srtscope/processor/internal/capture"
)

// This file is the fast path of the counters. Most scrapes have the series of the one before, none of which
// has fallen, and no ranks to reconcile. Each counter then only adds its difference to the same rise as last time.

// steady has an endpoint's counters for as long as its scrapes are such. Their cells lag behind until endSteady.
type steady struct {
	counters []steadyCounter // none while they are not
	rises    []Rise
	values   []int // the places in rises of those that are a Point's Values too
}

// steadyCounter is a series, and one cell that it alone feeds.
type steadyCounter struct {
	place   int32 // in the scrape's Values
	rise    int16 // its place in steady.rises, or -1
	isFirst bool  // among the cells of its series, whose value counts once in the endpoint's sum

	last, total, weight float64
	roseNS              int64
}

const (
	// maxSteadyValue keeps every sum finite.
	maxSteadyValue = 1e100
	maxSteadyRises = 1 << 14
)

// beginSteady follows addUnsteady. It does nothing unless the next scrape may take the fast path.
func (t *Tracker) beginSteady(p *Point, e *endpoint) {
	lostPages := t.catalog.Store.Err() != nil // their cells then feed the tallies of another endpoint
	if t.plainOnly || lostPages || !t.isSteady(p, e) {
		return
	}

	st := &e.steady
	st.rises = append(st.rises[:0], p.Rises...)
	st.values = st.values[:0]
	for i, rise := range st.rises {
		if rise.Signal < engine.NumLevelsAndCounts && rise.Term == Sum && e.uses(e.tallies[rise.Tally].source) {
			st.values = append(st.values, i)
		}
	}

	for i, r := range t.counterReadings {
		for m := range r.series.members {
			c := t.cells.At(t.members.At(r.series.firstMember + m).cell)
			counter := steadyCounter{
				place: e.counters[i].place, rise: -1, isFirst: m == 0,
				last: r.value, total: c.total, weight: c.weight, roseNS: c.roseNS,
			}
			if into := t.tallies[c.tally]; e.mayUse(into.source) {
				counter.rise = int16(into.rise)
			}
			st.counters = append(st.counters, counter)
		}
	}
}

// isSteady reports whether the current scrape left nothing that a later one must take into account.
func (t *Tracker) isSteady(p *Point, e *endpoint) bool {
	if p.IntervalNS <= 0 || len(t.counterReadings) != len(e.counters) || len(p.Rises) > maxSteadyRises {
		return false
	}
	for _, rise := range p.Rises {
		if rise.FromNS != p.FromNS() {
			return false
		}
	}

	members := 0
	for _, r := range t.counterReadings {
		if !r.series.counter.IsAt(r.value) {
			return false
		}
		for m := range r.series.members {
			member := t.members.At(r.series.firstMember + m)
			if member.total != t.cells.At(member.cell).total || member.total > maxSteadyValue {
				return false
			}
			members++
		}
	}
	return members == len(t.counterCells)
}

// staysSteady reports whether a scrape is for addSteady.
func (e *endpoint) staysSteady(s *capture.Scrape) bool {
	if len(e.steady.counters) == 0 || s.List != e.list || s.Superseded || s.TimestampNS <= e.lastNS {
		return false
	}

	for i := range e.steady.counters {
		c := &e.steady.counters[i]
		if value := s.Values[c.place]; !(value >= c.last && value <= maxSteadyValue) {
			return false
		}
	}
	return true
}

// addSteady does what addUnsteady would.
func (e *endpoint) addSteady(p *Point, values []float64) {
	p.IntervalNS = p.TimestampNS - e.lastNS
	e.lastNS = p.TimestampNS

	st := &e.steady
	for i := range st.rises {
		st.rises[i].Amount = 0
		st.rises[i].FromNS = p.FromNS()
	}

	var sum float64
	for i := range st.counters {
		c := &st.counters[i]
		value := values[c.place]
		if c.isFirst {
			sum += value
		}

		before := c.total
		c.total += value - c.last
		c.last = value
		if c.total > before {
			c.roseNS = p.TimestampNS
		}
		if c.rise >= 0 {
			st.rises[c.rise].Amount += float64(c.weight * (c.total - before)) // the conversion forbids a fused rounding
		}
	}

	e.turns.add(sum, p)
	p.Rises = st.rises
	for _, i := range st.values {
		p.Values[st.rises[i].Signal] = st.rises[i].Amount
	}
}

// endSteady brings the endpoint's series and cells up to its last scrape.
func (t *Tracker) endSteady(e *endpoint) {
	counters := e.steady.counters
	if len(counters) == 0 {
		return
	}
	e.steady.counters = counters[:0]

	for _, used := range e.counters {
		series := t.series.At(used.id)
		series.counter.last = counters[0].last

		for m, counter := range counters[:series.members] {
			member := t.members.At(series.firstMember + int32(m))
			member.total = counter.total

			c := t.cells.At(member.cell)
			c.total = counter.total
			c.counted = counter.total
			c.roseNS = counter.roseNS
			c.lastNS = e.lastNS
		}
		counters = counters[series.members:]
	}
}
