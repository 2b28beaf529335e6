package signals

import (
	"encoding/binary"
	"iter"
	"time"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
)

// A counter feeds a cell, which follows the series that repeat the same requests. Cells add up to a tally.
type (
	counterCell struct {
		tally  int32 // its place in Tracker.tallies
		bit    uint32
		weight float64

		// Ranks report at different moments, so the cell follows the one that has counted most.
		total, counted float64
		roseNS         int64 // when it last did

		scrape int64 // the number of the last one that had it
		lastNS int64 // the time of the one before; 0 if there was none
		lost   bool  // a reading of this scrape tells nothing
	}
	cellMember struct {
		cell  int32   // its place in Tracker.cells
		total float64 // the series' rises so far
	}
	tally struct {
		Tally
		number   int32 // in Tracker.tallies
		place    int   // among those of its endpoint
		endpoint *endpoint
		source   *source

		rise   int // its place among the rises of the last scrape that had it
		scrape int64
	}
)

// rankLag is the longest that one rank may take to report what another has. What it counts later is its own.
const rankLag = 5 * time.Second

// cellOf returns the place in Tracker.cells for a series with the labels.
func (t *Tracker) cellOf(e *endpoint, r rule, labels exposition.Labels, weight, bound float64) int32 {
	ignored := engine.RankLabels
	if r.EachRank {
		ignored = nil
	}
	same := sameRequestsOf(r, labels, ignored)

	key := make([]byte, 0, 128)
	key = binary.AppendUvarint(key, uint64(e.Index))
	key = binary.AppendUvarint(key, uint64(same.rank))
	key = binary.AppendUvarint(key, uint64(same.bit))
	key = append(key, same.labels...)

	number, isNew := t.cellKeys.Number(key)
	if isNew {
		t.cells.Append(counterCell{tally: t.tallyOf(e, r, bound).number, bit: r.bit, weight: weight})
	}
	return number
}

func (t *Tracker) tallyOf(e *endpoint, r rule, bound float64) *tally {
	key := Tally{Signal: r.source.signal, Term: r.term, Bound: bound, Source: r.source.rank}
	return findOrAdd(e.tallies, key, func() *tally {
		added := &tally{Tally: key, number: int32(len(t.tallies)), place: len(e.tallies), endpoint: e, source: e.source(r)}
		t.tallies = append(t.tallies, added)
		return added
	})
}

// addCounters takes increases per series, before anything is added.
func (t *Tracker) addCounters(p *Point, e *endpoint) {
	if len(t.counterReadings) == 0 {
		return
	}
	e.hasCounters = true

	p.Restarted = hasRestarted(t.counterReadings, e.restartedIn)
	if p.Restarted {
		e.restartedIn = t.scrape
		e.restartedAfterNS = e.lastNS
	}

	var sum float64
	t.counterCells = t.counterCells[:0]
	for _, r := range t.counterReadings {
		sum += r.value
		t.fillCounterCells(e, r)
	}
	e.turns.add(sum, p)
	t.addRises(p, e)
}

// stepCounter takes a reading of a counter, and returns its rise.
func (t *Tracker) stepCounter(e *endpoint, r counterReading) (rise float64, step Step) {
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

func (t *Tracker) fillCounterCells(e *endpoint, r counterReading) {
	before := r.series.counter.last
	if r.series.beganNaN {
		before = maybe.Unknown
	}
	rise, step := t.stepCounter(e, r)
	odd := step == Odd || (step == Reset && e.restartedIn != t.scrape)

	for i := range r.series.members {
		member := t.members.At(r.series.firstMember + i)
		c := t.cells.At(member.cell)
		source := t.tallies[c.tally].source
		if c.scrape != t.scrape {
			c.scrape = t.scrape
			c.lost = false
			t.counterCells = append(t.counterCells, c)
			t.notePart(e, source, c.bit)
		}

		if c.lastNS-c.roseNS > int64(rankLag) { // a scrape that long after the rise still had this rank behind
			member.total = c.counted
		}
		member.total += rise
		c.total = max(c.total, member.total)

		if odd && c.weight != 0 {
			c.lost = c.lost || step == Odd
			t.noteOddity(source, r.series.metric, r.value, before)
		}
	}
}

func (t *Tracker) addRises(p *Point, e *endpoint) {
	t.rises = t.rises[:0]
	var lost [engine.NumSignals]bool

	for _, c := range t.counterCells {
		into := t.tallies[c.tally]
		amount, fromNS := c.takeRise(p, e)
		if p.IntervalNS == 0 || !e.mayUse(into.source) {
			continue
		}
		t.addRise(into, amount, fromNS, p)

		if signal := into.Signal; signal < engine.NumLevelsAndCounts && e.uses(into.source) {
			lost[signal] = lost[signal] || c.lost
			if into.Term == Sum {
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
	amount = float64(c.weight * (c.total - c.counted))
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
func (t *Tracker) addRise(into *tally, amount float64, fromNS int64, p *Point) {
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
		AtLeast: into.source.AtLeast,
		Usable:  into.source.usable,
	})
}

// Vanished yields a tally for each series that its endpoint once had, and lacks in its last scrape.
func (t *Tracker) Vanished() iter.Seq2[*capture.Endpoint, Vanished] {
	return func(yield func(*capture.Endpoint, Vanished) bool) {
		for _, e := range t.endpoints {
			t.endSteady(e)
		}

		for c := range t.cells.All() {
			of := t.tallies[c.tally]
			isGone := c.weight != 0 && c.lastNS != 0 && c.lastNS < of.endpoint.lastNS
			if isGone && !yield(of.endpoint.Endpoint, Vanished{Place: of.place, LastNS: c.lastNS}) {
				return
			}
		}
	}
}
