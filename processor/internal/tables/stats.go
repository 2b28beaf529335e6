package tables

import (
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Stats writes stats.parquet. Only the whole run tells a series' type, and what lay beyond a window's bounds.
type Stats struct {
	out    *Output
	groups []stats.SeriesGroup
	series *spool[[]stats.SeriesInWindow] // of each group
}

// NewStats prepares the table. Release must follow.
func NewStats(out *Output) (*Stats, error) {
	series, err := newSpool[[]stats.SeriesInWindow](out, "stats")
	return &Stats{out: out, series: series}, err
}

// Add keeps the series of one endpoint in one window.
func (t *Stats) Add(group stats.SeriesGroup, series []stats.SeriesInWindow) error {
	t.groups = append(t.groups, group)
	return t.series.add(series)
}

// Write stages the table. It follows servers.Finish.
func (t *Stats) Write(servers *stats.Servers, series []capture.Series) error {
	table, err := NewTable[schema.StatsRow](t.out, schema.StatsTable)
	if err != nil {
		return err
	}

	groups := t.groups
	err = t.series.replay(func(inWindow []stats.SeriesInWindow) error {
		group := groups[0]
		groups = groups[1:]
		return t.writeGroup(table, group, servers.ResultOf(group), inWindow, series)
	})
	if err != nil {
		return err
	}
	return table.Close()
}

func (t *Stats) writeGroup(
	table *Table[schema.StatsRow], group stats.SeriesGroup, result stats.GroupResult, inWindow []stats.SeriesInWindow, series []capture.Series,
) error {
	if result.Superseded {
		return nil
	}

	for _, s := range inWindow {
		row := statsRow(series[s.ID], s, result)
		if !s.Seen && row.IncreaseLow == nil && row.Mean == nil {
			continue
		}

		row.RunID = t.out.RunID
		row.InWindow = group.Window.InWindow
		if err := table.Add(row); err != nil {
			return err
		}
	}
	return nil
}

// Release closes the scratch file.
func (t *Stats) Release() { t.series.release() }

func statsRow(series capture.Series, s stats.SeriesInWindow, result stats.GroupResult) schema.StatsRow {
	row := schema.StatsRow{SeriesID: int64(s.ID), Metric: series.Name(), Role: result.Role, Worker: result.Worker}
	kind := stats.KindOf(row.Metric, series.Family())

	if kind.Cumulative {
		increase := result.Increase(s)
		row.Increase = maybe.Ptr(increase.Value)
		row.IncreaseLow = maybe.Ptr(increase.Low)
		row.IncreaseHigh = maybe.Ptr(increase.High)
	}
	if kind.Gauge {
		row.Mean = maybe.Ptr(s.MeanOverTime())
		row.Min = maybe.Ptr(s.Readings.Min())
		row.Max = maybe.Ptr(s.Readings.Max())
	}
	return row
}
