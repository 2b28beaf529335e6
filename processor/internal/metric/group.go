package metric

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// group adds up the series of one row.
type group struct {
	role   string
	values []string // of the table's labels

	endpoints map[string]bool // by URL
	series    int64
	parts     map[part]int64 // how many series give each
	increases map[part]stats.Amount

	means stats.Mean
	peak  float64

	histograms  []*stats.Histogram
	histogramOf map[string]*stats.Histogram // by endpoint and labels
	lacksBucket bool
}

func newGroup(role string, values []string) *group {
	return &group{
		role:        role,
		values:      values,
		endpoints:   map[string]bool{},
		parts:       map[part]int64{},
		increases:   map[part]stats.Amount{},
		peak:        maybe.Unknown,
		histogramOf: map[string]*stats.Histogram{},
	}
}

func (g *group) add(m *member, row schema.StatsRow) {
	increase := stats.Amount{
		Value: maybe.Of(row.Increase),
		Low:   maybe.Of(row.IncreaseLow),
		High:  maybe.Or(maybe.Of(row.IncreaseHigh), math.Inf(1)),
	}
	g.endpoints[m.EndpointURL] = true
	g.parts[m.part]++
	if m.part == "" {
		g.series++
	} else {
		g.addToHistogram(m, increase)
	}

	// A sum that lacks a part is unknown.
	sum := g.increases[m.part]
	g.increases[m.part] = stats.Amount{
		Value: sum.Value + increase.Value,
		Low:   sum.Low + increase.Low,
		High:  sum.High + increase.High,
	}

	if row.Mean != nil {
		g.means.Add(*row.Mean, maybe.Of(row.PresentShare))
	}
	g.peak = maybe.Max(g.peak, maybe.Of(row.Max))
}

func (g *group) addToHistogram(m *member, increase stats.Amount) {
	labels := maps.Clone(m.Labels)
	delete(labels, bucketLabel)
	key := m.EndpointURL + " " + m.Worker + " " + reason.LabelText(labels)
	if g.histogramOf[key] == nil {
		g.histogramOf[key] = &stats.Histogram{}
		g.histograms = append(g.histograms, g.histogramOf[key])
		g.series++
	}

	bound, err := strconv.ParseFloat(m.Labels[bucketLabel], 64)
	if m.part == bucketPart && err == nil && !math.IsNaN(bound) {
		g.histogramOf[key].Add(bound, increase)
		g.lacksBucket = g.lacksBucket || !increase.Known()
	}
}

// increase is unknown unless every series has that part.
func (g *group) increase(of part) stats.Amount {
	if amount, has := g.increases[of]; has && g.parts[of] == g.series {
		return amount
	}
	return stats.Unknown()
}

func (g *group) fill(row *schema.MetricRow, kind string, durationS float64) {
	row.Series = g.series
	switch kind {
	case schema.MetricCounter:
		fillIncrease(row, g.increase(""), durationS)
	case schema.MetricGauge:
		g.fillGauge(row)
	case schema.MetricHistogram:
		g.fillHistogram(row, durationS)
	}
}

func fillIncrease(row *schema.MetricRow, increase stats.Amount, durationS float64) {
	row.Increase, row.IncreaseLow, row.IncreaseHigh = columnsOf(increase)
	row.RatePerS = maybe.Ptr(increase.Value / durationS)
}

func (g *group) fillGauge(row *schema.MetricRow) {
	row.Mean = maybe.Ptr(g.means.Value())
	row.Peak = maybe.Ptr(g.peak)
	if row.Mean != nil {
		row.Sum = maybe.Ptr(g.means.Sum)
	}
}

func (g *group) fillHistogram(row *schema.MetricRow, durationS float64) {
	var all stats.Histogram
	hasNoBuckets := func(h *stats.Histogram) bool { return !h.Count().Known() }
	if !g.lacksBucket && !slices.ContainsFunc(g.histograms, hasNoBuckets) {
		for _, histogram := range g.histograms {
			all = all.Plus(*histogram)
		}
	}

	count := all.Count().Or(g.increase(countPart))
	fillIncrease(row, count, durationS)
	row.Mean = maybe.Ptr(g.increase(sumPart).Value / g.increase(countPart).Or(count).Value)

	row.P50, row.P50Low, row.P50High = columnsOf(all.Quantile(0.5))
	row.P90, row.P90Low, row.P90High = columnsOf(all.Quantile(0.9))
	row.P99, row.P99Low, row.P99High = columnsOf(all.Quantile(0.99))
}

func columnsOf(a stats.Amount) (value, low, high *float64) {
	return maybe.Ptr(a.Value), maybe.Ptr(a.Low), maybe.Ptr(a.High)
}
