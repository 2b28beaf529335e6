package tables

import (
	"context"

	"golang.org/x/sync/errgroup"

	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// BySeries writes the tables that have rows for every series: samples.parquet, stats.parquet and series.parquet.
// No later stage reads them, so they are ended in the background.
type BySeries struct {
	out     *Output
	catalog *capture.Catalog
	samples *samples
	ending  errgroup.Group
}

// NewBySeries takes the catalog of the scrapes that are to come. Wait must follow.
func NewBySeries(out *Output, catalog *capture.Catalog) (*BySeries, error) {
	samples, err := newSamples(out, catalog)
	if err != nil {
		return nil, err
	}
	return &BySeries{out: out, catalog: catalog, samples: samples}, nil
}

// Add appends the samples of s.
func (t *BySeries) Add(s *capture.Scrape, window schema.InWindow) error {
	return t.samples.add(s, window)
}

// StartEnding follows the Finish of series and servers. Until Wait, neither may change, and the catalog's Store may not be trimmed.
func (t *BySeries) StartEnding(ctx context.Context, series *stats.Series, servers *stats.Servers) error {
	statsTable, err := newStatsTable(t.out)
	if err != nil {
		return err
	}
	seriesTable, err := NewTable[schema.SeriesRow](t.out, schema.SeriesTable)
	if err != nil {
		return err
	}

	t.samples.sort()
	t.ending.Go(func() error {
		if err := t.samples.close(); err != nil {
			return err
		}
		t.samples = nil // the statistics get its memory
		return statsTable.write(ctx, t.catalog, series, servers)
	})
	t.ending.Go(func() error { return writeSeries(ctx, seriesTable, t.out.RunID, t.catalog) })
	return nil
}

func writeSeries(ctx context.Context, table *Table[schema.SeriesRow], runID string, catalog *capture.Catalog) error {
	if err := table.writeAll(seriesRows(ctx, runID, catalog)); err != nil {
		return err
	}
	return context.Cause(ctx) // the rows may have ended early
}

// Wait returns once nothing runs in the background.
func (t *BySeries) Wait() error { return t.ending.Wait() }
