package tables

import (
	"context"
	"iter"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// ScrapeRow returns the row of scrapes.parquet for s.
func ScrapeRow(runID string, s *capture.Scrape, window schema.InWindow) schema.ScrapeRow {
	e := s.Endpoint
	row := schema.ScrapeRow{
		RunID: runID, TimestampNS: s.TimestampNS, EndpointURL: e.URL, Role: e.Role, Worker: e.Worker, Rank: e.Rank,
		InWindow: window, Up: s.Error == "", DurationS: s.DurationS, Superseded: s.Superseded,
	}
	if !row.Up {
		row.Error = new(s.Error)
		return row
	}

	row.Bytes = new(int64(s.Bytes))
	row.Samples = new(int64(len(s.Values)))
	row.BadLines = new(int64(s.Bad))
	row.DuplicateLines = new(int64(s.Duplicates))
	return row
}

// seriesRows yields the rows of series.parquet, until ctx ends.
func seriesRows(ctx context.Context, runID string, catalog *capture.Catalog) iter.Seq[schema.SeriesRow] {
	return func(yield func(schema.SeriesRow) bool) {
		for s := range catalog.AllSeries() {
			e := s.Endpoint
			family := e.Family(s.Name())
			row := schema.SeriesRow{
				RunID: runID, SeriesID: int64(s.ID), Metric: s.Name(), Family: family.Name, Type: family.Type,
				Labels: map[string]string{}, EndpointURL: e.URL, Role: e.Role, Worker: e.Worker, Rank: e.Rank,
			}
			if family.Help != "" {
				row.Help = &family.Help
			}
			for _, label := range s.Labels() {
				row.Labels[label.Name] = label.Value
			}
			if ctx.Err() != nil || !yield(row) {
				return
			}
		}
	}
}
