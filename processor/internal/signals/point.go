package signals

import (
	"srtscope/internal/engine"
)

// Point is one scrape's signals.
type Point struct {
	Numbers

	// Tallies is how many the endpoint has had.
	Tallies int
	// The lists are valid until the Tracker's next call.
	Engines  []EngineLoad
	Rises    []Rise
	Oddities []Oddity
}

// Numbers is the part of a Point that may be kept. What is unknown is NaN.
type Numbers struct {
	TimestampNS int64
	// IntervalNS is the time since the scrape that the increases count from; 0 if there is none.
	IntervalNS int64
	// Values has the levels, and the increases of the counts.
	Values     [engine.NumLevelsAndCounts]float64
	KVUsageMax float64
	KVEngines  float64 // how many KV usages were averaged

	Counts    bool // the endpoint has counters that we know
	Restarted bool
	// LastRank means that Running and Waiting are those of only one of several ranks.
	LastRank bool
}

// FromNS returns the start of the interval that ends with the point.
func (p *Numbers) FromNS() int64 { return p.TimestampNS - p.IntervalNS }

// Term is one of the sums that make a signal.
type Term int

// The terms, as in engine.Source.
const (
	Sum Term = iota
	Less
	Over
	NumTerms
)

// Tally is one thing that an endpoint counts: a term of a signal, or a bucket of a latency.
type Tally struct {
	Signal engine.Signal
	Term   Term
	Bound  float64 // le, of a bucket
	// Source is the rank of the engine.Source that gives it. The lowest is the best.
	Source int
}

// Rise is the increase of a tally up to a scrape.
type Rise struct {
	Tally
	// Place numbers an endpoint's tallies from 0.
	Place  int
	Amount float64
	// FromNS is when the scrape before was, or an earlier one if the series were missing in between.
	FromNS int64
	// AtLeast means that the engine leaves something out of it.
	AtLeast bool
	// Usable means that the endpoint has had every part of its source. A part that is still to come may complete it within a window.
	Usable bool
}

// Vanished is a tally that has lost a series for good.
type Vanished struct {
	Place int
	// LastNS is the time of that series' last reading.
	LastNS int64
}

// Oddity is a reading that cannot be true.
type Oddity struct {
	Signal engine.Signal
	Metric string
	Value  float64
	// Before is a counter's reading before, and NaN for a gauge.
	Before float64
}
