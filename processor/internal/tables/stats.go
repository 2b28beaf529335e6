package tables

import (
	"context"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/stats"
	"srtscope/processor/internal/tables/chunks"
	"srtscope/schema"
)

// statsTable gathers the columns of one row group of schema.StatsRow. There is a row for
// each series in each window, so this table is laid out by package chunks, as the samples are.
type statsTable struct {
	file    *chunks.File
	encoder *chunks.Encoder
	runID   string

	runIDs, windowIDs, metrics, roles, workers chunks.Runs[string]
	concurrencies                              chunks.Runs[int64]
	seriesIDs                                  []int64
	numbers                                    [statsNumbers][]float64
}

const (
	// statsNumbers counts the columns from increase to present_share.
	statsNumbers   = 7
	statsGroupRows = 32 << 10
)

func newStatsTable(out *Output) (*statsTable, error) {
	file, err := newChunkedTable[schema.StatsRow](out, schema.StatsTable)
	if err != nil {
		return nil, err
	}
	encoder, err := file.NewEncoder()
	return &statsTable{file: file, encoder: encoder, runID: out.RunID}, err
}

// write follows the pass, since only the whole run tells a series' type, and what lay beyond a window's bounds.
func (t *statsTable) write(ctx context.Context, catalog *capture.Catalog, series *stats.Series, servers *stats.Servers) error {
	// Neighbours mostly share these, so each is worked out only when it changes.
	var (
		last   = &stats.SeriesGroup{}
		result stats.GroupResult
		metric string
		kind   stats.Kind
	)
	for group, s := range series.All() {
		if group.Endpoint != last.Endpoint || catalog.MetricName(s.Metric) != metric {
			metric = catalog.MetricName(s.Metric)
			kind = stats.KindOf(metric, group.Endpoint.Family(metric))
		}
		if group != last {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			last = group
			result = servers.ResultOf(group)
		}

		numbers := numbersOf(metric, kind, s, &result)
		if result.Superseded || !isWorthARow(s, numbers) {
			continue
		}
		if err := t.add(group.Window.InWindow, s.ID, metric, result.WorkerName, numbers); err != nil {
			return err
		}
	}

	if err := t.flush(); err != nil {
		return err
	}
	return t.file.Close()
}

// seriesNumbers is what a series did in a window. What is unknown is NaN.
type seriesNumbers struct {
	increase                     stats.Amount
	mean, min, max, presentShare float64
}

func numbersOf(metric string, kind stats.Kind, s *stats.SeriesInWindow, result *stats.GroupResult) seriesNumbers {
	unknown := maybe.Unknown
	n := seriesNumbers{increase: stats.Unknown(), mean: unknown, min: unknown, max: unknown, presentShare: unknown}
	if kind.Cumulative {
		n.increase = result.Increase(metric, s)
	}
	if kind.Gauge {
		n.mean = s.MeanOverTime()
		n.min = s.Readings.Min()
		n.max = s.Readings.Max()
		n.presentShare = result.PresentShare(s)
	}
	return n
}

func isWorthARow(s *stats.SeriesInWindow, n seriesNumbers) bool {
	return s.Seen || maybe.Known(n.increase.Low) || maybe.Known(n.mean)
}

func (t *statsTable) add(in schema.InWindow, id int32, metric string, of stats.WorkerName, n seriesNumbers) error {
	t.windowIDs.Add(in.WindowID, 1)
	t.concurrencies.Add(in.Concurrency, 1)
	t.seriesIDs = append(t.seriesIDs, int64(id))
	t.metrics.Add(&metric, 1)
	t.roles.Add(&of.Role, 1)
	t.workers.Add(&of.Worker, 1)

	inOrder := [statsNumbers]float64{n.increase.Value, n.increase.Low, n.increase.High, n.mean, n.min, n.max, n.presentShare}
	for i, number := range inOrder {
		t.numbers[i] = append(t.numbers[i], number)
	}

	if len(t.seriesIDs) < statsGroupRows {
		return nil
	}
	return t.flush()
}

func (t *statsTable) flush() error {
	rows := len(t.seriesIDs)
	if rows == 0 {
		return nil
	}
	t.runIDs.Add(&t.runID, rows)

	e := t.encoder
	e.Begin(rows)
	t.runIDs.Encode(e)
	t.windowIDs.Encode(e)
	t.concurrencies.Encode(e)
	e.Integers(t.seriesIDs)
	t.seriesIDs = t.seriesIDs[:0]
	t.metrics.Encode(e)
	t.roles.Encode(e)
	t.workers.Encode(e)
	for i, numbers := range t.numbers {
		e.KnownDoubles(numbers)
		t.numbers[i] = numbers[:0]
	}

	group, err := e.End()
	if err != nil {
		return err
	}
	return t.file.Append(group)
}
