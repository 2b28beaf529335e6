package tables

import (
	"golang.org/x/sync/errgroup"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Stats writes stats.parquet. Only the whole run tells a series' type, and what lay beyond a window's bounds.
type Stats struct {
	runID  string
	table  *Table[schema.StatsRow]
	groups []stats.SeriesGroup
	series *spool[packedSeries] // of each group

	writing errgroup.Group
}

// NewStats stages the table. If it succeeds, Release must follow.
func NewStats(out *Output) (*Stats, error) {
	table, err := NewTable[schema.StatsRow](out, schema.StatsTable)
	if err != nil {
		return nil, err
	}
	series, err := newSpool[packedSeries](out, "stats")
	return &Stats{runID: out.RunID, table: table, series: series}, err
}

// Add keeps the series of one endpoint in one window.
func (t *Stats) Add(group stats.SeriesGroup, series []stats.SeriesInWindow) error {
	t.groups = append(t.groups, group)
	return t.series.add(series)
}

// StartWriting writes the rows in the background. It follows servers.Finish, and neither argument may change afterwards.
func (t *Stats) StartWriting(servers *stats.Servers, series []capture.Series) {
	t.writing.Go(func() error {
		groups := t.groups
		return t.series.replay(func(inWindow packedSeries) error {
			group := groups[0]
			groups = groups[1:]
			return t.writeGroup(group, servers.ResultOf(group), inWindow, series)
		})
	})
}

func (t *Stats) writeGroup(group stats.SeriesGroup, result stats.GroupResult, inWindow []stats.SeriesInWindow, series []capture.Series) error {
	if result.Superseded {
		return nil
	}

	for _, s := range inWindow {
		row := statsRow(series[s.ID], s, result)
		if !s.Seen && row.IncreaseLow == nil && row.Mean == nil {
			continue
		}

		row.RunID = t.runID
		row.InWindow = group.Window.InWindow
		if err := t.table.Add(row); err != nil {
			return err
		}
	}
	return nil
}

// Close waits for the rows, and ends the table.
func (t *Stats) Close() error {
	if err := t.writing.Wait(); err != nil {
		return err
	}
	return t.table.Close()
}

// Release waits for the background work, and closes the scratch file.
func (t *Stats) Release() {
	_ = t.writing.Wait() // Close has returned its error, or the table is given up
	t.series.release()
}

func statsRow(series capture.Series, s stats.SeriesInWindow, result stats.GroupResult) schema.StatsRow {
	row := schema.StatsRow{SeriesID: int64(s.ID), Metric: series.Name(), Role: result.Role, Worker: result.Worker}
	kind := stats.KindOf(row.Metric, series.Family())

	if kind.Cumulative {
		increase := result.Increase(row.Metric, s)
		row.Increase = maybe.Ptr(increase.Value)
		row.IncreaseLow = maybe.Ptr(increase.Low)
		row.IncreaseHigh = maybe.Ptr(increase.High)
	}
	if kind.Gauge {
		row.Mean = maybe.Ptr(s.MeanOverTime())
		row.Min = maybe.Ptr(s.Readings.Min())
		row.Max = maybe.Ptr(s.Readings.Max())
		row.PresentShare = maybe.Ptr(result.PresentShare(s))
	}
	return row
}
