package signals

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
)

// A series feeds a cell, which takes the maximum of the series that repeat the
// same requests. The cells of a group are the parts of one gauge by priority.
// Groups add up to the signal.
type (
	binding struct {
		cell *cell
		last float64 // of a counter; one that appears late started from 0
		seen int64   // the number of the last scrape that had it
	}
	cell struct {
		group *group
		total bool // it is the whole of its group, and the other cells are parts
		value float64
		seen  int64 // the number of the last scrape that had it
	}
	group struct {
		signal engine.Signal
		rank   int     // of its source; the lowest wins
		bound  float64 // le, of a histogram's bucket

		total, parts float64
		seen         int64
	}
)

// rule is one part of one source in the table of engines.
type rule struct {
	engine.Part
	signal engine.Signal
	rank   int
}

type ruleKey struct {
	engine int
	name   string
}

var rules = func() map[ruleKey][]rule {
	const maxSources = 10 // of one signal of one engine
	all := map[ruleKey][]rule{}
	for index, e := range engine.All {
		for signal := range engine.NumSignals {
			for preference, source := range e.Signals[signal] {
				for _, part := range source {
					key := ruleKey{index, part.Name}
					if signal.IsLatency() {
						key.name += "_bucket"
					}
					all[key] = append(all[key], rule{part, signal, index*maxSources + preference})
				}
			}
		}
	}
	return all
}()

// Labels whose series repeat the same requests. Each process counts on its own,
// so pid repeats only gauges.
var (
	rankLabels  = []string{"tp_rank", "pp_rank", "moe_ep_rank"}
	gaugeLabels = append([]string{"pid", "priority"}, rankLabels...)
)

// bind returns what a new series of the endpoint feeds: mostly nothing.
func (e *endpoint) bind(metric string, labelsOf func() exposition.Labels) (bindings []binding) {
	index, name := engine.Split(metric)
	for _, r := range rules[ruleKey{index, name}] {
		labels := labelsOf()
		if r.Label != "" && !slices.Contains(r.Values, labels.Get(r.Label)) {
			continue
		}
		bound, err := strconv.ParseFloat(labels.Get("le"), 64)
		if r.signal.IsLatency() && (err != nil || math.IsNaN(bound)) {
			continue
		}
		ignored, priority := rankLabels, ""
		if r.signal.IsLevel() {
			ignored, priority = gaugeLabels, labels.Get("priority")
		}
		key := groupKey(r, labels, ignored)
		if e.groups[key] == nil {
			e.groups[key] = &group{signal: r.signal, rank: r.rank, bound: bound}
		}
		if e.cells[key+priority] == nil {
			e.cells[key+priority] = &cell{group: e.groups[key], total: priority == ""}
		}
		bindings = append(bindings, binding{cell: e.cells[key+priority]})
	}
	return bindings
}

func groupKey(r rule, labels exposition.Labels, ignored []string) string {
	parts := []string{strconv.Itoa(int(r.signal)), strconv.Itoa(r.rank), r.Name}
	for _, l := range labels {
		if !slices.Contains(ignored, l.Name) {
			parts = append(parts, l.Name, l.Value)
		}
	}
	return strings.Join(parts, "\xff") + "\xfe"
}
