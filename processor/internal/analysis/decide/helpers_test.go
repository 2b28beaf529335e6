package decide

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/processor/internal/run"
	"srtscope/schema"
)

const ttftP99 = "client_ttft_p99_s"

// window describes a valid one of 1000 requests with 100 input and 50 output tokens, and no capture.
type window struct {
	row     schema.WindowRow
	figures map[string]schema.FigureRow
}

// at is a window of a concurrency, with the client's throughput.
func at(concurrency int64, tokensPerS float64) window {
	row := schema.WindowRow{
		Name:           fmt.Sprint("c=", concurrency),
		PointID:        new("point"),
		Attempt:        new(int64(1)),
		Valid:          true,
		MetricsReasons: []string{schema.MetricsMissing},
		PowerReasons:   []string{schema.ManifestMissing},
	}
	row.Concurrency = &concurrency
	row.Status = new(schema.WindowCompleted)
	row.ClientDurationS = new(10.0)
	row.OutputTokensPerS = &tokensPerS

	w := window{row: row, figures: map[string]schema.FigureRow{}}
	return w.requests(1000, 100, 50).with(throughput, tokensPerS).with(clientThroughput, tokensPerS)
}

// repeats gives a window of concurrency 8 for each throughput.
func repeats(tokensPerS ...float64) (windows []window) {
	for _, value := range tokensPerS {
		windows = append(windows, at(8, value))
	}
	return windows
}

func (w window) requests(count, input, output float64) window {
	w.row.ClientRequests = &count
	w.row.ClientInputTokens = new(count * input)
	w.row.ClientOutputTokens = new(count * output)
	return w
}

func (w window) shape(input, output float64) window { return w.requests(1000, input, output) }

func (w window) withRow(row schema.FigureRow) window {
	w.figures = maps.Clone(w.figures)
	w.figures[row.Figure] = row
	return w
}

func (w window) with(figure string, value float64) window {
	return w.withRow(schema.FigureRow{Figure: figure, Value: &value, Grade: schema.GradeMeasured})
}

func (w window) without(figure string) window {
	w.figures = maps.Clone(w.figures)
	delete(w.figures, figure)
	return w
}

func (w window) estimating(figure string, value, low, high float64) window {
	return w.withRow(schema.FigureRow{Figure: figure, Value: &value, Low: &low, High: &high, Grade: schema.GradeEstimated})
}

func (w window) withInvalid(figure string, value float64, code string) window {
	return w.withRow(schema.FigureRow{Figure: figure, Value: &value, Grade: schema.GradeInvalid, Reasons: []string{code}})
}

// joules gives it measured energy and power_valid.
func (w window) joules(perToken float64) window {
	w.row.PowerValid = true
	return w.with(energy, perToken)
}

func (w window) on(count float64) window {
	return w.with(gpus, count).with(throughputPerGPU, *w.row.OutputTokensPerS/count)
}

func (w window) changed(change func(*schema.WindowRow)) window {
	change(&w.row)
	return w
}

func (w window) rate(perS float64) window {
	return w.changed(func(row *schema.WindowRow) { row.RequestRate = &perS })
}

func (w window) labelled(cache string) window {
	return w.changed(func(row *schema.WindowRow) { row.Labels = map[string]string{"cache": cache} })
}

func (w window) withGap() window {
	return w.changed(func(row *schema.WindowRow) { row.MetricsReasons = []string{schema.MetricsGap} })
}

func (w window) failing() window {
	return w.changed(func(row *schema.WindowRow) {
		row.Valid = false
		row.Reasons = []string{"requests_failed"}
	})
}

func runOf(id string, windows ...window) *run.Run {
	r := &run.Run{Summary: &schema.Summary{RunID: id}}
	for _, w := range windows {
		measured := &run.MeasuredWindow{WindowRow: w.row}
		for _, name := range slices.Sorted(maps.Keys(w.figures)) {
			measured.Figures.AddRow(w.figures[name])
		}
		r.Windows = append(r.Windows, measured)
	}
	return r
}

// config is a configuration's name and runs.
type config struct {
	name string
	runs []*run.Run
}

// named is a configuration of one run.
func named(name string, windows ...window) config {
	return config{name, []*run.Run{runOf(name, windows...)}}
}

func configurations(configs []config, figures []string) (list []*Configuration) {
	for _, c := range configs {
		added := NewConfiguration(c.name, figures)
		for _, r := range c.runs {
			added.Add(r.Summary.RunID, r, nil)
		}
		list = append(list, added)
	}
	return list
}

func compare(configs ...config) *schema.Comparison {
	return Compare(configurations(configs, ComparedFigures(nil)), nil)
}

// gated holds new against old, with a limit of 5%.
func gated(t *testing.T, old, later []window, figures ...string) *schema.Comparison {
	gate, err := NewGate(5, figures)
	require.NoError(t, err)
	return Compare(configurations([]config{named("old", old...), named("new", later...)}, ComparedFigures(gate)), gate)
}

// changesIn returns those of one figure.
func changesIn(c *schema.Comparison, figure string) []schema.FigureChange {
	return slices.DeleteFunc(slices.Clone(c.Changes), func(change schema.FigureChange) bool { return change.Figure != figure })
}

func best(t *testing.T, by string, limits []string, prices Prices, configs ...config) *schema.Ranking {
	query, err := NewQuery(by, limits, prices)
	require.NoError(t, err)
	ranking, err := Best(configurations(configs, query.Figures()), query)
	require.NoError(t, err)
	return ranking
}

// fastest ranks by throughput.
func fastest(t *testing.T, limit string, configs ...config) *schema.Ranking {
	return best(t, "", strings.Fields(limit), Prices{}, configs...)
}

// where names the points of a ranking for which something holds, in their order.
func where(r *schema.Ranking, holds func(schema.RankedPoint) bool) (names []string) {
	for _, p := range r.Points {
		if holds(p) {
			names = append(names, p.Config+" "+p.Name)
		}
	}
	return names
}

func isBest(p schema.RankedPoint) bool { return p.Best }

// shown prints figures to six digits, with - for null.
func shown(figures ...*float64) string {
	var texts []string
	for _, f := range figures {
		if f == nil {
			texts = append(texts, "-")
		} else {
			texts = append(texts, strconv.FormatFloat(*f, 'g', 6, 64))
		}
	}
	return strings.Join(texts, " ")
}
