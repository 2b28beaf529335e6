// Package metric answers for any metric of a Run, window by window. It adds up the rows of stats.parquet.
package metric

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Tables returns one for each metric that matches a glob, in order of name. by names the labels whose values get rows of their own.
func Tables(r *run.Run, glob string, by []string) ([]schema.MetricTable, error) {
	names, err := readCatalog(r)
	if err != nil {
		return nil, err
	}
	choices := names.choose(glob, slices.Contains(by, bucketLabel))
	if len(choices) == 0 {
		return nil, names.noMatch(glob)
	}
	if !slices.ContainsFunc(r.Windows, func(w *run.MeasuredWindow) bool { return w.DurationS != nil }) {
		return nil, errNoWindow
	}

	tables, members, err := readMembers(r, choices)
	if err != nil {
		return nil, err
	}
	if err := checkLabels(tables, by); err != nil {
		return nil, err
	}
	for _, t := range tables {
		t.groupBy(by)
	}

	for row, err := range r.Stats() {
		if err != nil {
			return nil, err
		}
		if m := members[row.SeriesID]; m != nil && row.WindowID != nil {
			m.table.add(m, row)
		}
	}

	scraped, err := r.ExporterScrapes()
	if err != nil {
		return nil, err
	}

	var finished []schema.MetricTable
	for _, t := range tables {
		finished = append(finished, t.finish(r.Windows, scraped))
	}
	return finished, nil
}

var errNoWindow = errors.New("it has no window to measure in: " +
	"run each load under `srt-capture window`, or name the client's results with --result")

// member is a series that a table has.
type member struct {
	schema.SeriesRow
	table *table
	part  part
}

// readMembers returns the tables in their order, and their series by id.
func readMembers(r *run.Run, choices map[name]choice) ([]*table, map[int64]*member, error) {
	tables := map[tableKey]*table{}
	members := map[int64]*member{}
	for series, err := range r.Series() {
		if err != nil {
			return nil, nil, err
		}
		chosen, wanted := choices[nameOf(series)]
		if !wanted {
			continue
		}

		if tables[chosen.tableKey] == nil {
			tables[chosen.tableKey] = newTable(chosen.tableKey)
		}
		m := &member{SeriesRow: series, table: tables[chosen.tableKey], part: chosen.part}
		m.table.enroll(m)
		members[series.SeriesID] = m
	}

	byName := func(a, b *table) int { return cmp.Or(cmp.Compare(a.metric, b.metric), cmp.Compare(a.kind, b.kind)) }
	return slices.SortedFunc(maps.Values(tables), byName), members, nil
}

// checkLabels refuses a label that no chosen series has.
func checkLabels(tables []*table, by []string) error {
	const maxListed = 40

	known := map[string]bool{roleLabel: true, workerLabel: true, rankLabel: true}
	for _, t := range tables {
		maps.Copy(known, t.labels)
	}

	for _, label := range by {
		if !known[label] {
			others := reason.ListNamesUpTo(slices.Sorted(maps.Keys(known)), maxListed)
			return fmt.Errorf("--by %s: no series that matches has that label; choose from %s", label, others)
		}
	}
	return nil
}
