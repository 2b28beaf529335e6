package signals

import (
	"time"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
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
		roseNS         int64 // when it last did

		scrape int64 // the number of the last one that had it
		lastNS int64 // the time of the one before; 0 if there was none
		lost   bool  // a reading of this scrape tells nothing
	}
	cellMember struct {
		cell  *counterCell
		total float64 // the series' rises so far
	}
	tally struct {
		Tally
		place int

		rise   int // its place among the rises of the last scrape that had it
		scrape int64
	}
)

// rankLag is the longest that one rank may take to report what another has. What it counts later is its own.
const rankLag = 5 * time.Second

func (e *endpoint) counterCell(r rule, labels exposition.Labels, weight, bound float64) *counterCell {
	ignored := engine.RankLabels
	if r.EachRank {
		ignored = nil
	}

	return find(e.counterCells, sameRequestsOf(r, labels, ignored), func() *counterCell {
		key := Tally{Signal: r.source.signal, Term: r.term, Bound: bound, Source: r.source.rank}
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

// next takes a reading of a counter.
func (t *Tracker) next(e *endpoint, r reading) (rise float64, step Step) {
	series := r.series
	if series.scrape < e.restartedIn && e.restartedIn < t.scrape { // it was gone after the restart, and so is new
		series.counter = Counter{}
	}
	series.scrape = t.scrape

	rise, step = series.counter.Next(r.value, e.restartedIn == t.scrape)
	if series.beganNaN {
		series.beganNaN = false
		return 0, Odd
	}
	return rise, step
}

func (t *Tracker) fillCounterCells(e *endpoint, r reading) {
	before := r.series.counter.last
	if r.series.beganNaN {
		before = maybe.Unknown
	}
	rise, step := t.next(e, r)
	odd := step == Odd || (step == Reset && e.restartedIn != t.scrape)

	for i := range r.series.counters {
		member := &r.series.counters[i]
		c := member.cell
		if c.scrape != t.scrape {
			c.scrape = t.scrape
			c.lost = false
			t.counterCells = append(t.counterCells, c)
			t.notePart(e, c.source, c.bit)
		}

		if c.lastNS-c.roseNS > int64(rankLag) { // a scrape that long after the rise still had this rank behind
			member.total = c.counted
		}
		member.total += rise
		c.total = max(c.total, member.total)

		if odd && c.weight != 0 {
			c.lost = c.lost || step == Odd
			t.noteOddity(c.source, r, before)
		}
	}
}

func (t *Tracker) addRises(p *Point, e *endpoint) {
	t.rises = t.rises[:0]
	var lost [engine.NumSignals]bool

	for _, c := range t.counterCells {
		amount, fromNS := c.takeRise(p, e)
		if p.IntervalNS == 0 || !e.mayUse(c.source) {
			continue
		}
		t.addRise(c, amount, fromNS, p)

		if signal := c.tally.Signal; signal < engine.NumLevelsAndCounts && e.uses(c.source) {
			lost[signal] = lost[signal] || c.lost
			if c.tally.Term == Sum {
				p.Values[signal] = maybe.Add(p.Values[signal], amount)
			}
		}
	}

	p.Rises = t.rises
	for signal := range p.Values {
		if lost[signal] {
			p.Values[signal] = maybe.Unknown
		}
	}
}

// takeRise returns what the cell has counted since its last scrape, and from when.
func (c *counterCell) takeRise(p *Point, e *endpoint) (amount float64, fromNS int64) {
	amount = c.weight * (c.total - c.counted)
	fromNS = p.FromNS()
	if wasMissing := c.lastNS > e.restartedAfterNS && c.lastNS < fromNS; wasMissing && amount > 0 {
		fromNS = c.lastNS
	}

	if c.total > c.counted && p.IntervalNS > 0 {
		c.roseNS = p.TimestampNS
	}
	c.counted = c.total
	c.lastNS = p.TimestampNS
	return amount, fromNS
}

// addRise joins the rises of one tally over the same interval.
func (t *Tracker) addRise(c *counterCell, amount float64, fromNS int64, p *Point) {
	into := c.tally
	if fromNS == p.FromNS() {
		if into.scrape == t.scrape {
			t.rises[into.rise].Amount += amount
			return
		}
		into.scrape = t.scrape
		into.rise = len(t.rises)
	}

	t.rises = append(t.rises, Rise{
		Tally:   into.Tally,
		Place:   into.place,
		Amount:  amount,
		FromNS:  fromNS,
		AtLeast: c.source.AtLeast,
		Usable:  c.source.usable,
	})
}

// Vanished returns the tallies of which an endpoint's last scrape lacks a series that it once had.
func (t *Tracker) Vanished(of *capture.Endpoint) (vanished []Vanished) {
	e := t.endpoint(of)
	for _, c := range e.counterCells {
		if c.weight != 0 && c.lastNS != 0 && c.lastNS < e.lastNS {
			vanished = append(vanished, Vanished{Place: c.tally.place, LastNS: c.lastNS})
		}
	}
	return vanished
}
