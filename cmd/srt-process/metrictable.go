package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/cli"
	"srtscope/schema"
)

// metricLayout is how a type of metric is shown.
type metricLayout struct {
	titles []string
	cells  func(schema.MetricRow) []string
	legend string
}

var metricLayouts = map[string]metricLayout{
	schema.MetricCounter: {
		titles: []string{"INCREASE", "LOW", "HIGH", "PER SECOND"},
		cells: func(r schema.MetricRow) []string {
			return metricNumbers(r.Increase, r.IncreaseLow, r.IncreaseHigh, r.RatePerS)
		},
		legend: "A counter's true increase lies from LOW to HIGH. It has no HIGH if a series was reset or vanished.",
	},
	schema.MetricGauge: {
		titles: []string{"MEAN", "PEAK", "SUM"},
		cells:  func(r schema.MetricRow) []string { return metricNumbers(r.Mean, r.Peak, r.Sum) },
		legend: "A gauge's MEAN and PEAK are those of a single series, and SUM is the mean of all series together.",
	},
	schema.MetricHistogram: {
		titles: []string{"COUNT", "MEAN", "P50", "P90", "P99"},
		cells: func(r schema.MetricRow) []string {
			return append(metricNumbers(r.Increase, r.Mean),
				quantile(r.P50, r.P50Low, r.P50High),
				quantile(r.P90, r.P90Low, r.P90High),
				quantile(r.P99, r.P99Low, r.P99High),
			)
		},
		legend: "A quantile is interpolated; the true one lies in the range beside it.",
	},
}

func printMetrics(w io.Writer, report *schema.MetricReport) error {
	table := cli.NewTable(w)
	table.Printf("%s%s\n", report.Run, simulatedMark(report.Simulated))

	var legends []string
	for _, metric := range report.Metrics {
		printMetric(table, metric)
		if legend := metricLayouts[metric.Type].legend; !slices.Contains(legends, legend) {
			legends = append(legends, legend)
		}
	}

	table.Printf("\n")
	for _, legend := range legends {
		table.Printf("%s\n", legend)
	}
	return table.Flush()
}

func printMetric(table *cli.Table, metric schema.MetricTable) {
	table.Printf("\n%s (%s)\n", metric.Metric, metric.Type)
	if metric.Help != nil {
		table.Printf("%.200s\n", *metric.Help)
	}
	if len(metric.Rows) == 0 {
		table.Printf("It has no sample in any window.\n")
		return
	}

	layout := metricLayouts[metric.Type]
	titles := []string{"WINDOW"}
	for _, label := range metric.By {
		titles = append(titles, strings.ToUpper(label))
	}
	table.Row(slices.Concat(titles, []string{"SERIES"}, layout.titles, []string{"STATUS"})...)

	for _, row := range metric.Rows {
		cells := []string{row.WindowName}
		for _, label := range metric.By {
			cells = append(cells, cmp.Or(row.Labels[label], "-"))
		}
		cells = append(cells, strconv.FormatInt(row.Series, 10))
		cells = append(cells, layout.cells(row)...)
		table.Row(append(cells, metricStatus(row))...)
	}

	for _, note := range metric.Notes {
		table.Printf("Note: %s.\n", note)
	}
}

func metricStatus(row schema.MetricRow) string {
	if len(row.Reasons) > 0 {
		return "INVALID: " + strings.Join(row.Reasons, ", ")
	}
	return validity(row.Valid)
}

// metricNumber keeps the digits of a metric of any size.
func metricNumber(value *float64) string {
	if value != nil && *value != 0 && (math.Abs(*value) < 1e-4 || math.Abs(*value) >= 1e18) {
		return strconv.FormatFloat(*value, 'g', 3, 64)
	}
	return cli.Number(value)
}

func metricNumbers(values ...*float64) (cells []string) {
	for _, value := range values {
		cells = append(cells, metricNumber(value))
	}
	return cells
}

func quantile(value, low, high *float64) string {
	switch {
	case low == nil:
		return metricNumber(value)
	case value == nil && high == nil:
		return "over " + metricNumber(low)
	case high == nil:
		return fmt.Sprintf("%s (over %s)", metricNumber(value), metricNumber(low))
	}
	return fmt.Sprintf("%s (%s-%s)", metricNumber(value), metricNumber(low), metricNumber(high))
}
