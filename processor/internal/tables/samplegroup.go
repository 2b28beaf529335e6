package tables

import (
	"slices"

	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/tables/chunks"
)

// groupEncoder turns series of a sorted batch into a row group of schema.SampleRow.
type groupEncoder struct {
	*chunks.Encoder
	runID   string
	catalog *capture.Catalog

	runIDs, metrics, roles, workers, windowIDs chunks.Runs[string]
	seriesIDs, ranks, concurrencies            chunks.Runs[int64]

	values      []float64
	times       []int64
	timeIndexes []chunks.Range // into times
	firstTimeOf []int          // by block: 1 + the index of its first time, or 0

	window windowRun // of the rows that windowIDs still lacks
}

func (g *groupEncoder) encode(b *sortedBatch, all []sortedSeries) (*chunks.RowGroup, error) {
	const usualRows = groupRows + groupRows/16 // a group ends with a whole series, and so runs a little over

	g.values = slices.Grow(g.values[:0], min(len(b.values), usualRows))
	g.times = g.times[:0]
	g.timeIndexes = g.timeIndexes[:0]
	g.firstTimeOf = append(g.firstTimeOf[:0], make([]int, len(b.blocks))...)

	for _, series := range all {
		g.addSeries(b, series)
	}
	g.endWindow()
	g.runIDs.Add(&g.runID, len(g.values))

	g.Begin(len(g.values))
	g.runIDs.Encode(g.Encoder)
	g.Indexed(g.times, g.timeIndexes)
	g.seriesIDs.Encode(g.Encoder)
	g.metrics.Encode(g.Encoder)
	g.roles.Encode(g.Encoder)
	g.workers.Encode(g.Encoder)
	g.ranks.Encode(g.Encoder)
	g.windowIDs.Encode(g.Encoder)
	g.concurrencies.Encode(g.Encoder)
	g.Doubles(g.values)
	return g.End()
}

func (g *groupEncoder) addSeries(b *sortedBatch, series sortedSeries) {
	before := len(g.values)
	columns := b.columnsOf(series)
	for _, c := range columns {
		block := &b.blocks[c.block]
		g.addValues(b.values[c.place:], block)
		g.addTimes(c.block, block)
		g.addWindows(block)
	}

	rows := len(g.values) - before
	endpoint := b.blocks[columns[0].block].scrapes[0].endpoint
	id := int64(series.id)
	metric := g.catalog.MetricName(series.metric)
	g.seriesIDs.Add(&id, rows)
	g.metrics.Add(&metric, rows)
	g.roles.Add(&endpoint.Role, rows)
	g.workers.Add(&endpoint.Worker, rows)
	g.ranks.Add(endpoint.Rank, rows)
}

// addValues appends one column of a block. values begins at that column's place, so a scrape's start is the index of its value.
func (g *groupEncoder) addValues(values []float64, of *block) {
	before := len(g.values)
	g.values = slices.Grow(g.values, len(of.scrapes))[:before+len(of.scrapes)]

	added := g.values[before:]
	for i := range added {
		added[i] = values[of.scrapes[i].start]
	}
}

func (g *groupEncoder) addTimes(index int32, of *block) {
	if g.firstTimeOf[index] == 0 {
		g.firstTimeOf[index] = 1 + len(g.times)
		for _, scrape := range of.scrapes {
			g.times = append(g.times, scrape.timestampNS)
		}
	}

	first := int32(g.firstTimeOf[index] - 1)
	end := first + int32(len(of.scrapes))
	if last := len(g.timeIndexes) - 1; last >= 0 && g.timeIndexes[last].End == first {
		g.timeIndexes[last].End = end
		return
	}
	g.timeIndexes = append(g.timeIndexes, chunks.Range{First: first, End: end})
}

func (g *groupEncoder) addWindows(of *block) {
	for _, run := range of.windows {
		if run.InWindow != g.window.InWindow {
			g.endWindow()
			g.window.InWindow = run.InWindow
		}
		g.window.scrapes += run.scrapes
	}
}

func (g *groupEncoder) endWindow() {
	if rows := g.window.scrapes; rows > 0 {
		g.windowIDs.Add(g.window.WindowID, rows)
		g.concurrencies.Add(g.window.Concurrency, rows)
		g.window.scrapes = 0
	}
}
