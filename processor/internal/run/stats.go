package run

import (
	"iter"
	"slices"

	"srtscope/schema"
)

// HasStats reports whether the run has a stats.parquet of its own. An earlier release
// wrote none, and leaves that of a later one in place when it replaces the other tables.
func (r *Run) HasStats() bool {
	file, err := r.Open(schema.StatsTable)
	if err != nil {
		return false
	}
	file.Close()
	return r.Inventory != nil
}

// Series yields the rows of series.parquet.
func (r *Run) Series() iter.Seq2[schema.SeriesRow, error] {
	return rows[schema.SeriesRow](r, schema.SeriesTable)
}

// Stats yields the rows of stats.parquet.
func (r *Run) Stats() iter.Seq2[schema.StatsRow, error] {
	return rows[schema.StatsRow](r, schema.StatsTable)
}

// ExporterScrapes returns the times at which each GPU exporter or host target answered, by its URL and in order.
func (r *Run) ExporterScrapes() (map[string][]int64, error) {
	timesNS := map[string][]int64{}
	for scrape, err := range rows[scrapeRow](r, schema.ScrapesTable) {
		if err != nil {
			return nil, err
		}
		if !schema.IsServerRole(scrape.Role) && scrape.Up && !scrape.Superseded {
			timesNS[scrape.EndpointURL] = append(timesNS[scrape.EndpointURL], scrape.TimestampNS)
		}
	}

	for _, times := range timesNS {
		slices.Sort(times)
	}
	return timesNS, nil
}
