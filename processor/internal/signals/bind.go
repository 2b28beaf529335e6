package signals

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
)

// rule is one part of one source in the table of engines.
type rule struct {
	engine.Part
	term   Term
	bit    uint32 // among the parts of its source
	source *sourceRule
}

type sourceRule struct {
	engine.Source
	signal engine.Signal
	rank   int    // the lowest wins
	needs  uint32 // the bits of the parts that are not optional
}

type ruleKey struct{ engine, name string }

var rules = func() map[ruleKey][]rule {
	all := map[ruleKey][]rule{}
	rank := 0
	for _, e := range engine.All {
		for signal := range engine.NumSignals {
			for _, source := range e.Signals[signal] {
				addRules(all, e.Name, &sourceRule{Source: source, signal: signal, rank: rank})
				rank++
			}
		}
	}
	return all
}()

func addRules(all map[ruleKey][]rule, engineName string, source *sourceRule) {
	bit := uint32(1)
	for term, parts := range [NumTerms][]engine.Part{Sum: source.Sum, Less: source.Less, Over: source.Over} {
		for _, part := range parts {
			key := ruleKey{engineName, part.Name}
			if part.Engine != "" {
				key.engine = part.Engine
			}
			if source.signal.IsLatency() {
				key.name += "_bucket"
			}
			all[key] = append(all[key], rule{Part: part, term: Term(term), bit: bit, source: source})

			if !part.Optional {
				source.needs |= bit
			}
			bit <<= 1
		}
	}
}

// source is a sourceRule on one endpoint.
type source struct {
	*sourceRule
	has    uint32 // the bits of the parts that its last scrape had
	scrape int64  // the number of that scrape
	usable bool   // some scrape had all that it needs
}

// boundSeries is a series that gives some signal. It is a gauge or a counter, and so has only one kind of cell.
type boundSeries struct {
	metric string
	gauges []*gaugeCell

	counters []cellMember
	family   int // tells an endpoint's metrics apart, with a histogram as one
	counter  Counter
	beganNaN bool  // so its first reading did not rise from 0
	scrape   int64 // the number of the last one that had it
}

// gaugeLabels are those whose gauges repeat the same requests. Each process counts on its own, so pid repeats no counter.
var gaugeLabels = append([]string{"pid", "priority"}, engine.RankLabels...)

// MayGiveSignal reports whether a Tracker or a GPUTracker has any use for the series of a metric.
func MayGiveSignal(metric string) bool {
	if _, ofGPU := engine.FindGPUName(metric); ofGPU {
		return true
	}
	index, name := engine.Split(metric)
	return index >= 0 && len(rules[ruleKey{engine.All[index].Name, name}]) > 0
}

// bind returns nil for a new series of the endpoint that gives no signal, as most do.
func (e *endpoint) bind(metric string, labelsOf func() exposition.Labels) *boundSeries {
	index, name := engine.Split(metric)
	if index < 0 {
		return nil
	}
	e.infers = e.infers || engine.All[index].Infers

	candidates := rules[ruleKey{engine.All[index].Name, name}]
	if len(candidates) == 0 {
		return nil
	}

	labels := labelsOf()
	series := &boundSeries{metric: metric}
	for _, r := range candidates {
		weight, belongs := r.Weight(labels)
		switch {
		case !belongs || !r.source.AppliesTo(e.role):
		case r.source.signal.IsLevel():
			series.gauges = append(series.gauges, e.gaugeCell(r, labels))
		default:
			if bound, ok := boundOf(r, labels); ok {
				series.counters = append(series.counters, cellMember{cell: e.counterCell(r, labels, weight, bound)})
			}
		}
	}

	if series.gauges == nil && series.counters == nil {
		return nil
	}
	series.family = *find(e.families, engine.Stem(metric), func() *int { return new(len(e.families)) })
	return series
}

// boundOf returns the le of a bucket, and 0 for any other counter.
func boundOf(r rule, labels exposition.Labels) (bound float64, ok bool) {
	if !r.source.signal.IsLatency() {
		return 0, true
	}
	bound, err := strconv.ParseFloat(labels.Get("le"), 64)
	return bound, err == nil && !math.IsNaN(bound)
}

func (e *endpoint) source(r rule) *source {
	return find(e.sources, r.source, func() *source { return &source{sourceRule: r.source} })
}

// find returns a map's value, which it first makes if there is none.
func find[Key comparable, Value any](values map[Key]*Value, key Key, build func() *Value) *Value {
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
