// Package signals turns each scrape of a server into the few figures that mean
// the same for every engine. docs/tables.md states the rules of adding up.
package signals

import (
	"math"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
)

// Point is one scrape's signals. What is unknown is NaN.
type Point struct {
	TimestampNS int64
	// IntervalNS is the time since the scrape that the increases count from; 0 if there is none.
	IntervalNS int64
	// Values has the levels, and the increases of the counters.
	Values     [engine.FirstToken]float64
	KVUsageMax float64
	KVEngines  float64 // how many KV usages were averaged
	Counts     bool    // the endpoint has counters that we know
	Restarted  bool
}

// Bucket is the increase of one series of a histogram.
type Bucket struct {
	Signal       engine.Signal
	Bound, Count float64
}

// Tracker follows the series of one pass over a capture.
type Tracker struct {
	reader    *capture.Reader
	endpoints map[*capture.Endpoint]*endpoint
	bindingOf []int32 // by series: 1 + an index into bindings, or 0
	bindings  [][]binding

	scrapes int64
	cells   []*cell // those of the current scrape
	groups  []*group
	buckets []Bucket
}

type endpoint struct {
	groups map[string]*group
	cells  map[string]*cell
	// best is the rank of the source in use. For a counter it never gets worse:
	// one that vanishes continues when it returns, so no alias may count meanwhile.
	best [engine.NumSignals]int

	started, counts bool
	lastNS          int64
	restartedIn     int64 // the number of a scrape
}

// NewTracker returns a Tracker of the scrapes that reader gives.
func NewTracker(reader *capture.Reader) *Tracker {
	return &Tracker{reader: reader, endpoints: map[*capture.Endpoint]*endpoint{}}
}

func (t *Tracker) endpoint(of *capture.Endpoint) *endpoint {
	if t.endpoints[of] == nil {
		e := &endpoint{groups: map[string]*group{}, cells: map[string]*cell{}}
		for signal := range e.best {
			e.best[signal] = math.MaxInt
		}
		t.endpoints[of] = e
	}
	return t.endpoints[of]
}

// Add takes a successful scrape. The buckets are valid until the next call.
func (t *Tracker) Add(s *capture.Scrape) (Point, []Bucket) {
	t.bindNewSeries()
	e := t.endpoint(s.Endpoint)
	// A repeated record must not take increases away from the one that counts.
	// An empty body is no baseline: the counters of the next did not start from 0.
	counting := (!s.Superseded || s.Covered) && len(s.Series) > 0
	p := Point{TimestampNS: s.TimestampNS, KVUsageMax: maybe.Unknown}
	counted := false
	if p.Restarted, counted = t.fillCells(e, s, counting); p.Restarted {
		e.restartedIn = t.scrapes
	}
	// While all its counters are gone, the endpoint has a gap: their rise belongs to that whole time.
	counting, e.counts = counting && (counted || !e.counts), e.counts || counted
	p.Counts = e.counts
	hasIncreases := counting && e.started && !s.Superseded
	if hasIncreases {
		p.IntervalNS = s.TimestampNS - e.lastNS
	}
	if counting {
		e.started, e.lastNS = true, s.TimestampNS
	}
	t.fillGroups(e)
	t.addUp(&p, e, hasIncreases)
	return p, t.buckets
}

func (t *Tracker) bindNewSeries() {
	for _, series := range t.reader.Series[len(t.bindingOf):] {
		index := 0
		if bindings := t.endpoint(series.Endpoint).bind(series.Name(), series.Labels); bindings != nil {
			t.bindings = append(t.bindings, bindings)
			index = len(t.bindings)
		}
		t.bindingOf = append(t.bindingOf, int32(index))
	}
}

// fillCells takes increases per series, before anything is added.
func (t *Tracker) fillCells(e *endpoint, s *capture.Scrape, counting bool) (restarted, counted bool) {
	t.scrapes, t.cells = t.scrapes+1, t.cells[:0]
	for i, id := range s.Series {
		index := t.bindingOf[id]
		if index == 0 || !maybe.Known(s.Values[i]) {
			continue
		}
		for k := range t.bindings[index-1] {
			b, value := &t.bindings[index-1][k], s.Values[i]
			if !b.cell.group.signal.IsLevel() {
				if !counting {
					continue
				}
				if value < b.last {
					// A labelled counter may come back long after the restart that reset it.
					restarted, b.last = restarted || b.seen >= e.restartedIn, 0
				}
				value, b.last, b.seen, counted = value-b.last, value, t.scrapes, true
			}
			if c := b.cell; c.seen != t.scrapes {
				c.seen, c.value, t.cells = t.scrapes, value, append(t.cells, c)
			} else {
				c.value = max(c.value, value)
			}
		}
	}
	return restarted, counted
}

func (t *Tracker) fillGroups(e *endpoint) {
	t.groups = t.groups[:0]
	for signal := range engine.PromptTokens {
		e.best[signal] = math.MaxInt
	}
	for _, c := range t.cells {
		g := c.group
		if g.seen != t.scrapes {
			g.seen, g.total, g.parts, t.groups = t.scrapes, maybe.Unknown, 0, append(t.groups, g)
			e.best[g.signal] = min(e.best[g.signal], g.rank)
		}
		if c.total {
			g.total = c.value
		} else {
			g.parts += c.value
		}
	}
}

func (t *Tracker) addUp(p *Point, e *endpoint, hasIncreases bool) {
	t.buckets = t.buckets[:0]
	for signal := range p.Values {
		p.Values[signal] = maybe.Unknown
	}
	for _, g := range t.groups {
		value := maybe.Or(g.total, g.parts)
		switch {
		case g.rank != e.best[g.signal] || (!hasIncreases && !g.signal.IsLevel()):
		case g.signal.IsLatency():
			t.buckets = append(t.buckets, Bucket{g.signal, g.bound, value})
		default:
			p.Values[g.signal] = maybe.Add(p.Values[g.signal], value)
			if g.signal == engine.KVUsage {
				p.KVUsageMax, p.KVEngines = maybe.Max(p.KVUsageMax, value), p.KVEngines+1
			}
		}
	}
	p.Values[engine.KVUsage] /= p.KVEngines
}
