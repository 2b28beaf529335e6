// Package signals turns each scrape of a server into the few figures that mean
// the same for every engine. docs/details/counting.md states the rules of adding up.
package signals

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
)

// Tracker follows the series of one pass over a capture.
type Tracker struct {
	catalog   *capture.Catalog
	endpoints map[*capture.Endpoint]*endpoint

	// What is known of counters is paged, since one that comes back must go on from where it was.
	series   *paged.Array[boundSeries] // by ID
	members  *paged.Array[cellMember]
	cells    *paged.Array[counterCell] // by the number of the cell's name
	cellKeys *paged.Names
	tallies  []*tally // of all endpoints

	// The current scrape. The lists are kept for their memory.
	scrape          int64 // its number
	gaugeReadings   []gaugeReading
	counterReadings []counterReading
	gaugeCells      []*gaugeCell
	gaugeGroups     []*gaugeGroup
	engineGauges    []*engineGauges
	engineLoads     []EngineLoad
	counterCells    []*counterCell
	rises           []Rise
	oddities        []sourcedOddity
	usedOddities    []Oddity

	plainOnly bool // keeps it off the fast path, for the test that holds the two equal
}

type counterReading struct {
	series *boundSeries
	value  float64
}

type gaugeReading struct {
	metric capture.Metric
	cells  []*gaugeCell
	value  float64
}

type sourcedOddity struct {
	Oddity
	source *source
}

type endpoint struct {
	*capture.Endpoint
	infers bool

	// The series of its last scrape, and those of them that give signals.
	list     *capture.SeriesList
	gauges   []gaugeSample
	counters []counterSample
	steady   steady

	families    map[string]*int32
	sources     map[*sourceRule]*source
	gaugeCells  map[int32][]*gaugeCell // by the series' ID
	mostGauges  int                    // in any one scrape
	gaugeGroups map[sameRequests]*gaugeGroup
	engines     map[string]*engineGauges // by their labels
	tallies     map[Tally]*tally

	// inUse has the best source of each signal. For a counter it never gets worse:
	// one that vanishes continues when it returns, so no alias may count meanwhile.
	inUse [engine.NumSignals]*source

	hasCounters bool // some scrape has had one that gives a signal
	// Increases count from the scrape at lastNS, once there has been one.
	started bool
	lastNS  int64

	// Its last restart was seen in the scrape of that number, and came after that time.
	restartedIn      int64
	restartedAfterNS int64
	turns            turns
}

// NewTracker returns a Tracker of the scrapes whose series are in catalog.
func NewTracker(catalog *capture.Catalog) *Tracker {
	return &Tracker{
		catalog:   catalog,
		endpoints: map[*capture.Endpoint]*endpoint{},
		series:    paged.NewArray[boundSeries](catalog.Store),
		members:   paged.NewArray[cellMember](catalog.Store),
		cells:     paged.NewArray[counterCell](catalog.Store),
		cellKeys:  paged.NewNames(catalog.Store),
	}
}

func (t *Tracker) endpoint(of *capture.Endpoint) *endpoint {
	return findOrAdd(t.endpoints, of, func() *endpoint {
		return &endpoint{
			Endpoint:    of,
			families:    map[string]*int32{},
			sources:     map[*sourceRule]*source{},
			gaugeCells:  map[int32][]*gaugeCell{},
			gaugeGroups: map[sameRequests]*gaugeGroup{},
			engines:     map[string]*engineGauges{},
			tallies:     map[Tally]*tally{},
		}
	})
}

// Infers reports whether an endpoint has had metrics of an engine that runs the model.
func (t *Tracker) Infers(e *capture.Endpoint) bool { return t.endpoint(e).infers }

// Interleaved reports whether an endpoint's counters have gone back and forth, as those of several processes do.
func (t *Tracker) Interleaved(e *capture.Endpoint) bool { return t.endpoint(e).turns.seen }

// Add takes a successful scrape.
func (t *Tracker) Add(s *capture.Scrape) Point {
	e := t.endpoint(s.Endpoint)
	isSteady := e.staysSteady(s)
	if !isSteady {
		t.endSteady(e)
	}
	hasOtherSeries := s.List != e.list
	if hasOtherSeries {
		t.bindList(e, s)
	}

	t.scrape++
	t.oddities = t.oddities[:0]
	p := Point{Numbers: Numbers{TimestampNS: s.TimestampNS, KVUsageMax: maybe.Unknown}}
	for signal := range p.Values {
		p.Values[signal] = maybe.Unknown
	}

	t.readGauges(e, s)
	t.addLevels(&p, e)
	t.addEngines(&p, e)

	if isSteady {
		e.addSteady(&p, s.Values)
	} else {
		t.addUnsteady(&p, e, s)
	}
	if !isSteady && !hasOtherSeries { // with series that churn it would end at once
		t.beginSteady(&p, e)
	}

	p.Counts = e.hasCounters
	p.Tallies = len(e.tallies)
	p.Oddities = t.odditiesInUse(e)
	return p
}

// addUnsteady takes the counters of any scrape.
func (t *Tracker) addUnsteady(p *Point, e *endpoint, s *capture.Scrape) {
	t.readCounters(e, s)
	if !t.isBaseline(s, e) {
		return
	}

	if e.started && !s.Superseded {
		p.IntervalNS = s.TimestampNS - e.lastNS
	}
	t.addCounters(p, e)
	e.started = true
	e.lastNS = s.TimestampNS
}

// isBaseline reports whether the increases of the next scrape count from this one.
func (t *Tracker) isBaseline(s *capture.Scrape, e *endpoint) bool {
	// A repeated record must not take increases away from the one that counts.
	repeated := (s.Superseded && !s.Covered) || (e.started && s.TimestampNS == e.lastNS)
	// The counters of the scrape after an empty body did not start from 0.
	empty := len(s.Values) == 0
	// While all its counters are gone, the endpoint has a gap: their rise belongs to that whole time.
	countersGone := e.hasCounters && len(t.counterReadings) == 0

	return !repeated && !empty && !countersGone
}

func (t *Tracker) readGauges(e *endpoint, s *capture.Scrape) {
	t.gaugeReadings = t.gaugeReadings[:0]
	for _, gauge := range e.gauges {
		if value := s.Values[gauge.place]; maybe.Known(value) {
			t.gaugeReadings = append(t.gaugeReadings, gaugeReading{s.List.Metrics[gauge.place], gauge.cells, value})
		}
	}
}

func (t *Tracker) readCounters(e *endpoint, s *capture.Scrape) {
	t.counterReadings = t.counterReadings[:0]
	for _, counter := range e.counters {
		series := t.series.At(counter.id)
		if value := s.Values[counter.place]; maybe.Known(value) {
			t.counterReadings = append(t.counterReadings, counterReading{series, value})
		} else {
			series.beganNaN = series.scrape == 0
		}
	}
}

func (t *Tracker) noteOddity(s *source, metric capture.Metric, value, before float64) {
	oddity := Oddity{Signal: s.signal, Metric: t.catalog.MetricName(metric), Value: value, Before: before}
	t.oddities = append(t.oddities, sourcedOddity{oddity, s})
}

func (t *Tracker) odditiesInUse(e *endpoint) []Oddity {
	t.usedOddities = t.usedOddities[:0]
	for _, oddity := range t.oddities {
		if s := oddity.source; e.uses(s) || (s.usable && s.signal.TakesMost()) {
			t.usedOddities = append(t.usedOddities, oddity.Oddity)
		}
	}
	return t.usedOddities
}
