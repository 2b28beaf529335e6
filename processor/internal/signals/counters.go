package signals

import (
	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/internal/maybe"
)

// A counter feeds a cell, which follows the series that repeat the same requests. Cells add up to a tally.
type (
	counterCell struct {
		source *source
		bit    uint32
		weight float64
		tally  *tally

		// Ranks report at different moments, so the cell follows the one that has counted most.
		total, counted float64

		scrape int64 // the number of the last one that had it
		lastNS int64 // the time of the one before; 0 if there was none
		lost   bool  // a reading of this scrape tells nothing
	}
	tally struct {
		Tally
		place int

		rise   int // its place among the rises of the last scrape that had it
		scrape int64
	}
)

func (e *endpoint) counterCell(r rule, labels exposition.Labels, weight, bound float64) *counterCell {
	ignored := engine.RankLabels
	if r.EachRank {
		ignored = nil
	}

	return find(e.counterCells, sameRequestsOf(r, labels, ignored), func() *counterCell {
		key := Tally{Signal: r.source.signal, Term: r.term, Bound: bound}
		into := find(e.tallies, key, func() *tally { return &tally{Tally: key, place: len(e.tallies)} })
		return &counterCell{source: e.source(r), bit: r.bit, weight: weight, tally: into}
	})
}

// addCounters takes increases per series, before anything is added.
func (t *Tracker) addCounters(p *Point, e *endpoint) {
	if len(t.counterReadings) == 0 {
		return
	}
	e.counts = true

	p.Restarted = hasRestarted(t.counterReadings, e.restartedIn)
	e.turns.add(t.counterReadings, *p)
	if p.Restarted {
		e.restartedIn = t.scrape
		e.restartedAfterNS = e.lastNS
	}

	t.counterCells = t.counterCells[:0]
	for _, r := range t.counterReadings {
		t.fillCounterCells(e, r)
	}
	t.addRises(p, e)
}

func (t *Tracker) fillCounterCells(e *endpoint, r reading) {
	series := r.series
	before := series.counter.last
	// A labelled counter may come back long after the restart that reset it.
	restarted := series.scrape < e.restartedIn
	rise, step := series.counter.Next(r.value, restarted)
	series.total += rise
	series.scrape = t.scrape

	for _, c := range series.counters {
		if c.scrape != t.scrape {
			c.scrape = t.scrape
			c.lost = false
			t.counterCells = append(t.counterCells, c)
			t.notePart(e, c.source, c.bit)
		}
		c.total = max(c.total, series.total)

		if c.weight != 0 && (step == Odd || (step == Reset && !restarted)) {
			c.lost = c.lost || step == Odd
			t.noteOddity(c.source, r, before)
		}
	}
}

func (t *Tracker) addRises(p *Point, e *endpoint) {
	t.rises = t.rises[:0]
	var lost [engine.NumSignals]bool

	for _, c := range t.counterCells {
		amount := c.weight * (c.total - c.counted)
		sinceNS := c.lastNS
		c.counted = c.total
		c.lastNS = p.TimestampNS
		if p.IntervalNS == 0 || !e.uses(c.source) {
			continue
		}

		rise := Rise{Tally: c.tally.Tally, Place: c.tally.place, Amount: amount, FromNS: p.FromNS(), AtLeast: c.source.AtLeast}
		switch wasMissing := sinceNS != 0 && sinceNS < p.FromNS(); {
		case wasMissing && amount > 0:
			rise.FromNS = max(sinceNS, e.restartedAfterNS)
			t.rises = append(t.rises, rise)
		case c.tally.scrape == t.scrape:
			t.rises[c.tally.rise].Amount += amount
		default:
			c.tally.scrape = t.scrape
			c.tally.rise = len(t.rises)
			t.rises = append(t.rises, rise)
		}
		lost[c.tally.Signal] = lost[c.tally.Signal] || c.lost
	}

	p.Rises = t.rises
	for _, rise := range t.rises {
		if rise.Term == Sum && rise.Signal < engine.NumLevelsAndCounts && !lost[rise.Signal] {
			p.Values[rise.Signal] = maybe.Add(p.Values[rise.Signal], rise.Amount)
		}
	}
}
