package tables

import (
	"cmp"
	"maps"
	"slices"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// batch holds samples in the order they were scraped.
type batch struct {
	scrapes []batchScrape
	series  []int32
	values  []float64
}

type batchScrape struct {
	endpoint    int
	timestampNS int64
	window      schema.InWindow
	start, end  int // its samples
}

// smallBatchRows is how far a batch grows step by step. Beyond that it takes all its memory at once, since growing would copy.
const smallBatchRows = 128 << 10

func (b *batch) add(s *capture.Scrape, window schema.InWindow) {
	if len(s.Values) == 0 {
		return
	}

	start := len(b.values)
	end := start + len(s.Values)
	if end > smallBatchRows && cap(b.values) < batchRows {
		b.series = append(make([]int32, 0, batchRows), b.series...)
		b.values = append(make([]float64, 0, batchRows), b.values...)
	}

	b.scrapes = append(b.scrapes, batchScrape{s.Endpoint.Index, s.TimestampNS, window, start, end})
	b.series = append(b.series, s.Series...)
	b.values = append(b.values, s.Values...)
}

func (b *batch) reset() { b.scrapes, b.series, b.values = b.scrapes[:0], b.series[:0], b.values[:0] }

// sortedBatch holds the same samples by metric, series and time.
type sortedBatch struct {
	scrapes  []batchScrape
	runs     []seriesRun
	scrapeOf []int32 // by row, an index into scrapes
	values   []float64

	next []int32 // by series: its row count, then its next row; all 0 between fills
}

// seriesRun is the rows of one series, which follow those of the run before.
type seriesRun struct {
	id       int64
	metric   string
	endpoint *capture.Endpoint
	end      int
}

// fill is a counting sort, so its time is linear however the series come and go.
func (s *sortedBatch) fill(b *batch, series []capture.Series) {
	s.scrapes = append(s.scrapes[:0], b.scrapes...)
	// One endpoint at a time, so that the rows being filled stay in the processor's cache.
	slices.SortStableFunc(s.scrapes, func(a, b batchScrape) int {
		return cmp.Or(a.endpoint-b.endpoint, cmp.Compare(a.timestampNS, b.timestampNS))
	})
	s.next = append(s.next, make([]int32, len(series)-len(s.next))...)
	s.layOutRuns(b.series, series)

	if cap(s.values) < len(b.values) {
		s.values, s.scrapeOf = make([]float64, cap(b.values)), make([]int32, cap(b.values))
	}
	s.values, s.scrapeOf = s.values[:len(b.values)], s.scrapeOf[:len(b.values)]
	for index, scrape := range s.scrapes {
		values := b.values[scrape.start:scrape.end]
		for i, id := range b.series[scrape.start:scrape.end] {
			row := s.next[id]
			s.values[row], s.scrapeOf[row], s.next[id] = values[i], int32(index), row+1
		}
	}
	for _, run := range s.runs {
		s.next[run.id] = 0
	}
}

// layOutRuns sets runs, and next to each series' first row.
func (s *sortedBatch) layOutRuns(ids []int32, series []capture.Series) {
	byMetric := map[string][]int32{}
	for _, id := range ids {
		if s.next[id]++; s.next[id] == 1 {
			metric := series[id].Name()
			byMetric[metric] = append(byMetric[metric], id)
		}
	}
	s.runs = s.runs[:0]
	end := int32(0)
	for _, metric := range slices.Sorted(maps.Keys(byMetric)) {
		slices.Sort(byMetric[metric])
		for _, id := range byMetric[metric] {
			s.next[id], end = end, end+s.next[id]
			s.runs = append(s.runs, seriesRun{int64(id), metric, series[id].Endpoint, int(end)})
		}
	}
}
