package metric

import (
	"path"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// name is a metric, as some endpoint declared it.
type name struct {
	metric string
	family exposition.Family
}

func nameOf(series schema.SeriesRow) name {
	return name{series.Metric, exposition.Family{Name: series.Family, Type: series.Type}}
}

// catalog is all the metrics of a run.
type catalog struct {
	names map[name]bool
	has   map[string]bool // by metric
}

func readCatalog(r *run.Run) (catalog, error) {
	c := catalog{names: map[name]bool{}, has: map[string]bool{}}
	for series, err := range r.Series() {
		if err != nil {
			return c, err
		}
		c.names[nameOf(series)] = true
		c.has[series.Metric] = true
	}
	return c, nil
}

// part says which of a histogram's series one is, by its suffix. Any other series has none.
type part string

const (
	bucketPart part = "_bucket"
	sumPart    part = "_sum"
	countPart  part = "_count"
)

// choice says where the series of a metric go.
type choice struct {
	tableKey
	part part
}

// choose returns the metrics that a glob asks for. A histogram's name, or that of its buckets, gives all
// of it, unless the buckets are wanted one by one. Its _sum or _count alone is a counter.
func (c catalog) choose(glob string, eachBucket bool) map[name]choice {
	matches := func(text string) bool {
		matched, _ := path.Match(withoutSlashes(glob), withoutSlashes(text)) // the caller has checked the glob
		return matched
	}

	choices := map[name]choice{}
	for n := range c.names {
		stem := engine.Stem(n.metric)
		own := part(strings.TrimPrefix(n.metric, stem))
		buckets := stem + string(bucketPart)
		wholeHistogram := c.isOfHistogram(n) && (matches(stem) || (c.has[buckets] && matches(buckets)))
		isBirth := strings.HasSuffix(n.metric, "_created")

		switch {
		case wholeHistogram && !eachBucket:
			choices[n] = choice{tableKey{stem, schema.MetricHistogram}, own}
		case wholeHistogram && own != bucketPart:
		case isBirth && !strings.Contains(glob, "created"): // one stands beside each counter, and tells nothing of a window
		case wholeHistogram, matches(n.metric), matches(n.family.Name):
			choices[n] = choice{tableKey: tableKey{n.metric, kindOf(n)}}
		}
	}
	return choices
}

// withoutSlashes lets a * of path.Match stand for any text, since a name is no path.
func withoutSlashes(text string) string { return strings.ReplaceAll(text, "/", "\x00") }

// isOfHistogram holds for a summary's _sum and _count too. Without a type, it goes by the metrics beside it.
func (c catalog) isOfHistogram(n name) bool {
	stem := engine.Stem(n.metric)
	kind := stats.KindOf(n.metric, n.family)

	switch {
	case stem == n.metric || !kind.Cumulative:
		return false
	case kind.Gauge:
		return c.has[stem+string(bucketPart)] || (c.has[stem+string(sumPart)] && c.has[stem+string(countPart)])
	}
	return stem == n.family.Name
}

func kindOf(n name) string {
	if stats.KindOf(n.metric, n.family).Cumulative {
		return schema.MetricCounter
	}
	return schema.MetricGauge
}
