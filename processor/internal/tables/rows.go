package tables

import (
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
	row.Bytes, row.Samples = new(int64(s.Bytes)), new(int64(len(s.Series)))
	row.BadLines, row.DuplicateLines = new(int64(s.Bad)), new(int64(s.Duplicates))
	return row
}

// SeriesRows yields the rows of series.parquet.
func SeriesRows(runID string, series []capture.Series) iter.Seq[schema.SeriesRow] {
	return func(yield func(schema.SeriesRow) bool) {
		for id, s := range series {
			e, family := s.Endpoint, s.Family()
			row := schema.SeriesRow{
				RunID: runID, SeriesID: int64(id), Metric: s.Name(), Family: family.Name, Type: family.Type,
				Labels: map[string]string{}, EndpointURL: e.URL, Role: e.Role, Worker: e.Worker, Rank: e.Rank,
			}
			if family.Help != "" {
				row.Help = &family.Help
			}
			for _, label := range s.Labels() {
				row.Labels[label.Name] = label.Value
			}
			if !yield(row) {
				return
			}
		}
	}
}
