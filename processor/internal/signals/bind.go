package signals

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/processor/internal/capture"
)

// seriesUse says what a series gives.
type seriesUse uint8

const (
	notBound seriesUse = iota // it is yet to be seen
	noSignal
	asGauge
	asCounter
)

// boundSeries is what is known of a series. Only a counter needs more than use.
type boundSeries struct {
	use      seriesUse
	beganNaN bool // so its first reading did not rise from 0
	metric   capture.Metric
	family   int32 // tells an endpoint's metrics apart, with a histogram as one

	// It has members places in Tracker.members, from firstMember on: one for each cell that it feeds.
	firstMember, members int32

	counter Counter
	scrape  int64 // the number of the last one that had it
}

// counterSample is a sample of a counter that gives some signal.
type counterSample struct {
	place int32 // in the scrape's Values
	id    int32
}

// gaugeSample is the same for a gauge.
type gaugeSample struct {
	place int
	cells []*gaugeCell
}

// gaugeLabels are those by which gauges of the same requests differ.
// Counters that differ by pid are added, since each process counts its own.
var gaugeLabels = append([]string{"pid", "priority"}, engine.RankLabels...)

// bindList finds the samples that give signals, in a scrape whose series differ from those of the one before.
func (t *Tracker) bindList(e *endpoint, s *capture.Scrape) {
	e.forgetStaleGauges()
	e.list = s.List
	e.gauges = e.gauges[:0]
	e.counters = e.counters[:0]

	for place, id := range s.List.IDs {
		series := t.series.At(id)
		if series.use == notBound || (series.use == asGauge && e.gaugeCells[id] == nil) {
			series.metric = s.List.Metrics[place]
			t.bind(e, series, s.Series(place))
		}

		switch series.use {
		case asGauge:
			e.gauges = append(e.gauges, gaugeSample{place: place, cells: e.gaugeCells[id]})
		case asCounter:
			e.counters = append(e.counters, counterSample{place: int32(place), id: id})
		}
	}
	e.mostGauges = max(e.mostGauges, len(e.gauges))
}

// forgetStaleGauges keeps gauges that churn from piling up. Their cells hold nothing from one scrape to the next.
func (e *endpoint) forgetStaleGauges() {
	if len(e.gaugeCells) > 2*e.mostGauges+1024 {
		clear(e.gaugeCells)
		clear(e.gaugeGroups)
	}
}

// bind joins a series to the cells that it feeds. Most feed none.
func (t *Tracker) bind(e *endpoint, series *boundSeries, of capture.Series) {
	series.use = noSignal
	candidates, infers := rulesOf(of.Name())
	e.infers = e.infers || infers
	if len(candidates) == 0 {
		return
	}

	labels := of.Labels()
	series.firstMember = t.members.Len()
	for _, r := range candidates {
		weight, belongs := r.Weight(labels)
		switch {
		case !belongs || !r.source.AppliesTo(e.Role):
		case r.source.signal.IsLevel():
			e.gaugeCells[of.ID] = append(e.gaugeCells[of.ID], e.gaugeCell(r, labels))
		default:
			if bound, ok := boundOf(r, labels); ok {
				t.members.Append(cellMember{cell: t.cellOf(e, r, labels, weight, bound)})
				series.members++
			}
		}
	}

	switch {
	case e.gaugeCells[of.ID] != nil:
		series.use = asGauge
	case series.members > 0:
		series.use = asCounter
		series.family = *findOrAdd(e.families, engine.Stem(of.Name()), func() *int32 { return new(int32(len(e.families))) })
	}
}

// boundOf returns the le of a bucket, and 0 for any other counter.
func boundOf(r rule, labels exposition.Labels) (bound float64, ok bool) {
	if !r.source.signal.IsLatency() {
		return 0, true
	}
	bound, err := strconv.ParseFloat(labels.Get("le"), 64)
	return bound, err == nil && !math.IsNaN(bound)
}

// findOrAdd returns a map's value, which it first makes if there is none.
func findOrAdd[Key comparable, Value any](values map[Key]*Value, key Key, build func() *Value) *Value {
	if values[key] == nil {
		values[key] = build()
	}
	return values[key]
}

// sameRequests is equal for the series of one rule that differ only by the ignored labels.
type sameRequests struct {
	rank   int
	bit    uint32
	labels string
}

func sameRequestsOf(r rule, labels exposition.Labels, ignored []string) sameRequests {
	var kept []string
	for _, l := range labels {
		if !slices.Contains(ignored, l.Name) {
			kept = append(kept, l.Name, l.Value)
		}
	}
	return sameRequests{rank: r.source.rank, bit: r.bit, labels: strings.Join(kept, "\xff")}
}
