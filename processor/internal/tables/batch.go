package tables

import (
	"cmp"
	"slices"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

const (
	// A batch is the samples that are sorted together. The longer a series runs in it, the better it compresses.
	// So a batch has room for so many scrapes of each live series, within bounds on its memory.
	batchRounds     = 120
	leastBatchBytes = 12 << 20
	mostBatchBytes  = 48 << 20
	// batchScrapes bounds a batch of tiny bodies.
	batchScrapes = 64 << 10
	// smallBatchRows is how far a batch grows step by step. Beyond that it takes all its memory at once, since growing would copy.
	smallBatchRows = 128 << 10

	valueBytes = 8
	// listedBytes is what a sample takes beside its value, if its scrape has a list of series of its own.
	listedBytes = 16
)

// batch holds the values of some scrapes, in the order in which they came.
type batch struct {
	scrapes []batchScrape
	values  []float64

	lastLists  map[*capture.Endpoint]*capture.SeriesList
	bytes      int
	limitBytes int
}

type batchScrape struct {
	endpoint    *capture.Endpoint
	list        *capture.SeriesList
	timestampNS int64
	window      schema.InWindow
	start       int // of its values
}

// block is successive scrapes of one endpoint that have the same series: a table, with a column for each series.
type block struct {
	scrapes []batchScrape
	windows []windowRun
}

// windowRun is successive scrapes in the same window.
type windowRun struct {
	schema.InWindow
	scrapes int
}

func (b *batch) isFull() bool { return b.bytes >= b.limitBytes || len(b.scrapes) == batchScrapes }

func (b *batch) add(s *capture.Scrape, window schema.InWindow, liveSeries int) {
	b.limitBytes = min(max(batchRounds*valueBytes*liveSeries, leastBatchBytes), mostBatchBytes)
	if rows := len(b.values) + len(s.Values); rows > smallBatchRows && rows > cap(b.values) {
		b.values = append(make([]float64, 0, max(rows, b.limitBytes/valueBytes)+smallBatchRows), b.values...)
	}

	b.scrapes = append(b.scrapes, batchScrape{
		endpoint: s.Endpoint, list: s.List, timestampNS: s.TimestampNS, window: window, start: len(b.values),
	})
	b.values = append(b.values, s.Values...)

	b.bytes += valueBytes * len(s.Values)
	if b.lastLists[s.Endpoint] != s.List {
		b.lastLists[s.Endpoint] = s.List
		b.bytes += listedBytes * len(s.Values)
	}
}

func (b *batch) reset() {
	clear(b.scrapes)
	b.scrapes = b.scrapes[:0]
	b.values = b.values[:0]
	clear(b.lastLists)
	b.bytes = 0
}

// blocks sorts the scrapes by endpoint and time, and cuts them where the series change.
func (b *batch) blocks() (blocks []block) {
	slices.SortStableFunc(b.scrapes, func(x, y batchScrape) int {
		return cmp.Or(x.endpoint.Index-y.endpoint.Index, cmp.Compare(x.timestampNS, y.timestampNS))
	})

	for rest := b.scrapes; len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[length].list == rest[0].list {
			length++
		}
		blocks = append(blocks, block{scrapes: rest[:length], windows: windowRuns(rest[:length])})
		rest = rest[length:]
	}
	return blocks
}

func windowRuns(scrapes []batchScrape) (runs []windowRun) {
	for i, s := range scrapes {
		if i == 0 || s.window != scrapes[i-1].window {
			runs = append(runs, windowRun{InWindow: s.window})
		}
		runs[len(runs)-1].scrapes++
	}
	return runs
}
