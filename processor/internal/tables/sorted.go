package tables

import (
	"cmp"
	"maps"
	"slices"

	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
)

// sortedBatch gives the samples of a batch an order: by metric, series and time. No value is moved for it.
type sortedBatch struct {
	values  []float64
	blocks  []block
	series  []sortedSeries
	columns []column // those of each series follow those of the one before

	// next is by the series' ID, and all 0 between fills. A fill first counts each
	// series' columns in it, and then keeps there the place of the next to be set.
	next *paged.Array[int32]
}

type sortedSeries struct {
	id          int32
	firstColumn int32 // in sortedBatch.columns
	columns     int32
	metric      capture.Metric
}

// column is the samples of one series in one block.
type column struct{ block, place int32 }

// fill is a counting sort, so its time is linear however the series come and go.
func (s *sortedBatch) fill(b *batch, catalog *capture.Catalog) {
	s.values = b.values
	s.blocks = b.blocks()
	columns := s.layOutSeries(catalog)

	s.columns = slices.Grow(s.columns[:0], columns)[:columns]
	for index, block := range s.blocks {
		for place, id := range block.scrapes[0].list.IDs {
			next := s.next.At(id)
			s.columns[*next] = column{block: int32(index), place: int32(place)}
			*next++
		}
	}

	for _, series := range s.series {
		*s.next.At(series.id) = 0
	}
}

// layOutSeries sets series, and next to the place of each one's first column. It returns the count of all columns.
func (s *sortedBatch) layOutSeries(catalog *capture.Catalog) int {
	byMetric := map[capture.Metric][]int32{}
	for _, block := range s.blocks {
		list := block.scrapes[0].list
		for place, id := range list.IDs {
			count := s.next.At(id)
			if *count == 0 {
				byMetric[list.Metrics[place]] = append(byMetric[list.Metrics[place]], id)
			}
			*count++
		}
	}

	byName := func(a, b capture.Metric) int { return cmp.Compare(catalog.MetricName(a), catalog.MetricName(b)) }
	s.series = s.series[:0]
	var columns int32
	for _, metric := range slices.SortedFunc(maps.Keys(byMetric), byName) {
		slices.Sort(byMetric[metric])
		for _, id := range byMetric[metric] {
			next := s.next.At(id)
			count := *next
			s.series = append(s.series, sortedSeries{id: id, firstColumn: columns, columns: count, metric: metric})
			*next = columns
			columns += count
		}
	}
	return int(columns)
}

func (s *sortedBatch) columnsOf(series sortedSeries) []column {
	return s.columns[series.firstColumn:][:series.columns]
}

// groups cuts the series into runs that each have at least the given rows, but for the last.
func (s *sortedBatch) groups(leastRows int) (groups [][]sortedSeries) {
	start := 0
	rows := 0
	for i, series := range s.series {
		for _, c := range s.columnsOf(series) {
			rows += len(s.blocks[c.block].scrapes)
		}

		if rows >= leastRows || i == len(s.series)-1 {
			groups = append(groups, s.series[start:i+1])
			start = i + 1
			rows = 0
		}
	}
	return groups
}
