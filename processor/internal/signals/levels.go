package signals

import (
	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/internal/maybe"
)

// A gauge feeds a cell, which takes the maximum of the series that repeat the same
// requests. The cells of a group are one gauge by priority. Groups add up to the level.
type (
	gaugeCell struct {
		group *gaugeGroup
		// isTotal means that it is the whole of its group, and the other cells are parts.
		isTotal bool

		value  float64 // NaN if no reading can be true
		scrape int64   // the number of the last one that had it
	}
	gaugeGroup struct {
		source     *source
		bit        uint32
		byPriority map[string]*gaugeCell
		engine     *engineGauges // may be nil
		forPlace   bool          // as in engine.Part

		value    float64
		hasTotal bool
		scrape   int64
	}
)

func (e *endpoint) gaugeCell(r rule, labels exposition.Labels) *gaugeCell {
	key := sameRequestsOf(r, labels, gaugeLabels)
	group := findOrAdd(e.gaugeGroups, key, func() *gaugeGroup {
		return &gaugeGroup{
			source: e.source(r), bit: r.bit, byPriority: map[string]*gaugeCell{},
			engine: e.engineOf(r, key.labels), forPlace: r.ForPlace,
		}
	})

	priority := labels.Get("priority")
	return findOrAdd(group.byPriority, priority, func() *gaugeCell { return &gaugeCell{group: group, isTotal: priority == ""} })
}

func (t *Tracker) addLevels(p *Point, e *endpoint) {
	clear(e.inUse[:engine.NumLevels])
	t.fillGaugeCells()
	t.fillGaugeGroups(e)

	var sums, groups [engine.NumLevels]float64
	for _, g := range t.gaugeGroups {
		signal := g.source.signal
		if !e.uses(g.source) || isLeftOutOfMean(signal, g.value) {
			continue
		}

		sums[signal] += g.value // a sum that lacks a part is unknown
		groups[signal]++
		if signal == engine.KVUsage {
			p.KVUsageMax = maybe.Max(p.KVUsageMax, g.value)
		}
	}

	for signal := range engine.NumLevels {
		if signal.IsShare() {
			p.Values[signal] = sums[signal] / groups[signal]
		} else if groups[signal] > 0 {
			p.Values[signal] = sums[signal]
		}
	}

	p.KVEngines = groups[engine.KVUsage]
	running := e.inUse[engine.Running]
	p.LastRank = running != nil && running.LastRank && groups[engine.Running] < p.KVEngines
}

func isLeftOutOfMean(signal engine.Signal, value float64) bool {
	notSpeculating := signal == engine.RecentAcceptance && value == 0
	return signal.IsShare() && (!maybe.Known(value) || notSpeculating)
}

func (t *Tracker) fillGaugeCells() {
	t.gaugeCells = t.gaugeCells[:0]
	for _, r := range t.gaugeReadings {
		for _, c := range r.cells {
			value := possibleLevel(c.group.source.signal, r.value)
			if !maybe.Known(value) {
				t.noteOddity(c.group.source, r.metric, r.value, maybe.Unknown)
			}

			if c.scrape != t.scrape {
				c.scrape = t.scrape
				c.value = maybe.Unknown
				t.gaugeCells = append(t.gaugeCells, c)
			}
			c.value = maybe.Max(c.value, value)
		}
	}
}

// possibleLevel returns NaN for a reading that cannot be true.
func possibleLevel(signal engine.Signal, value float64) float64 {
	const rounding = 1e-6 // of an engine that divides in 32 bits

	switch {
	case value < -rounding, signal.IsShare() && value > 1+rounding:
		return maybe.Unknown
	case signal.IsShare():
		return min(max(value, 0), 1)
	}
	return max(value, 0)
}

func (t *Tracker) fillGaugeGroups(e *endpoint) {
	t.gaugeGroups = t.gaugeGroups[:0]
	for _, c := range t.gaugeCells {
		g := c.group
		if g.scrape != t.scrape {
			g.scrape = t.scrape
			g.value = 0
			g.hasTotal = false
			t.gaugeGroups = append(t.gaugeGroups, g)
			t.notePart(e, g.source, g.bit)
		}

		if c.isTotal {
			g.value = c.value
			g.hasTotal = true
		} else if !g.hasTotal {
			g.value += c.value
		}
	}
}
