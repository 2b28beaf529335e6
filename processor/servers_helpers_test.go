package processor

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// server returns the bodies of some lines. A value such as +3 is a counter that rises by that much each second, from 1000 times as much.
func server(lines ...string) func(int) string {
	return func(second int) (body string) {
		for _, line := range lines {
			series, rate, rises := strings.Cut(line, " +")
			if perS, err := strconv.ParseFloat(rate, 64); rises && err == nil {
				line = fmt.Sprint(series, " ", perS*float64(1000+second))
			}
			body += line + "\n"
		}
		return body
	}
}

// both joins bodies.
func both(parts ...func(int) string) func(int) string {
	return func(second int) (body string) {
		for _, part := range parts {
			body += part(second)
		}
		return body
	}
}

// following returns the bodies of one series that has a value for each second, and then keeps the last.
func following(series string, values ...any) func(int) string {
	return func(second int) string {
		value := values[min(second, len(values)-1)]
		if value == nil {
			return ""
		}
		return fmt.Sprintln(series, value)
	}
}

// during processes a log directory with one window of concurrency 4, and no power.
func during(t *testing.T, from, to float64, fs files) processed {
	dir := fs.write(t)
	powerkit.Window{Concurrency: 4, From: from, To: to}.Write(t, dir)
	return process(t, dir)
}

// forTenSeconds processes servers in a window from 2 s to 12 s, whose bounds fall on scrapes.
func forTenSeconds(t *testing.T, servers bodies) processed {
	return during(t, 2, 12, raw(every(15, servers)))
}

// figureRows has the rows of figures.parquet by worker, which is "" for the deployment, and name.
type figureRows map[[2]string]schema.FigureRow

func (p processed) allFigures() figureRows {
	rows := figureRows{}
	for _, row := range testkit.Rows[schema.FigureRow](p.t, p.out, "figures.parquet") {
		worker := ""
		if row.Worker != nil {
			worker = *row.Worker
		}
		rows[[2]string{worker, row.Figure}] = row
	}
	return rows
}

// values prints some figures of a worker to six digits, with - for one that has no row.
func (rows figureRows) values(worker string, names ...string) string {
	var list []*float64
	for _, name := range names {
		list = append(list, rows[[2]string{worker, name}].Value)
	}
	return shown(list...)
}

func (rows figureRows) described(worker, name string) string {
	return described(rows[[2]string{worker, name}])
}

// stats returns the rows of stats.parquet in a run of one window, by worker and metric. Each is
// "increase low high | mean min max", and several series of one metric follow each other with a comma.
func (p processed) stats() map[string]string {
	rows := map[string]string{}
	for _, row := range testkit.Rows[schema.StatsRow](p.t, p.out, "stats.parquet") {
		key := row.Worker + " " + row.Metric
		if rows[key] != "" {
			rows[key] += ", "
		}
		rows[key] += shown(row.Increase, row.IncreaseLow, row.IncreaseHigh) + " | " + shown(row.Mean, row.Min, row.Max)
	}
	return rows
}
