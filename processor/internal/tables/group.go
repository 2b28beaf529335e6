package tables

import (
	"sort"

	"srtscope/processor/internal/tables/chunks"
)

// groupEncoder turns rows of a sorted batch into a row group of schema.SampleRow.
type groupEncoder struct {
	*chunks.Encoder

	runID, metric, role, worker, windowID chunks.Runs[string]
	seriesID, rank, concurrency           chunks.Runs[int64]

	times     []int64
	timeIndex []int32 // by row
	timeOf    []int32 // by scrape: 1 + its index in times, or 0
}

func (g *groupEncoder) encode(runID string, b *sortedBatch, start, end int) (*chunks.RowGroup, error) {
	g.runID.Add(&runID, end-start)
	g.addSeries(b, start, end)
	g.addScrapes(b, b.scrapeOf[start:end])

	g.Begin(end - start)
	g.runID.Encode(g.Encoder)
	g.Indexed(g.times, g.timeIndex)
	g.seriesID.Encode(g.Encoder)
	g.metric.Encode(g.Encoder)
	g.role.Encode(g.Encoder)
	g.worker.Encode(g.Encoder)
	g.rank.Encode(g.Encoder)
	g.windowID.Encode(g.Encoder)
	g.concurrency.Encode(g.Encoder)
	g.Doubles(b.values[start:end])
	return g.End()
}

func (g *groupEncoder) addSeries(b *sortedBatch, start, end int) {
	for i := sort.Search(len(b.runs), func(i int) bool { return b.runs[i].end > start }); start < end; i++ {
		run := &b.runs[i]
		rows := min(run.end, end) - start
		g.seriesID.Add(&run.id, rows)
		g.metric.Add(&run.metric, rows)
		g.role.Add(&run.endpoint.Role, rows)
		g.worker.Add(&run.endpoint.Worker, rows)
		g.rank.Add(run.endpoint.Rank, rows)
		start += rows
	}
}

func (g *groupEncoder) addScrapes(b *sortedBatch, scrapeOf []int32) {
	g.times, g.timeIndex = g.times[:0], g.timeIndex[:0]
	g.timeOf = append(g.timeOf[:0], make([]int32, len(b.scrapes))...)
	window, rows := b.scrapes[scrapeOf[0]].window, 0
	endRun := func() {
		g.windowID.Add(window.WindowID, rows)
		g.concurrency.Add(window.Concurrency, rows)
	}
	for _, index := range scrapeOf {
		scrape := &b.scrapes[index]
		if g.timeOf[index] == 0 {
			g.times = append(g.times, scrape.timestampNS)
			g.timeOf[index] = int32(len(g.times))
		}
		g.timeIndex = append(g.timeIndex, g.timeOf[index]-1)
		if scrape.window != window {
			endRun()
			window, rows = scrape.window, 0
		}
		rows++
	}
	endRun()
}
