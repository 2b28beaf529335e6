package figure

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/client"
	"srtscope/internal/window"
	"srtscope/schema"
)

// tenSeconds returns the facts of a window of 10 s at concurrency 4, in which nothing else is known.
func tenSeconds() *Facts {
	w := window.New(4)
	w.SetBounds(window.Span{From: 100, To: 110}, schema.BoundsResult, 0)
	return NewFacts(w)
}

func TestEveryRowIsWhole(t *testing.T) {
	for _, f := range table {
		assert.Same(t, f, Named(f.Name), "%s stands twice", f.Name)
		assert.Regexp(t, `^[a-z][a-z0-9_]+$`, f.Name)
		assert.NotEmpty(t, f.Unit, "%s has no Unit", f.Name)
		assert.Regexp(t, "^[a-z`].*[^.]$", f.Meaning, "the Meaning of %s must be lower case, and have no full stop", f.Name)
		assert.Contains(t, []Scope{Deployment, Worker, Both}, f.Scope, "%s has no Scope", f.Name)
		assert.NotZero(t, f.Source, "%s has no Source", f.Name)
		assert.NotEqual(t, f.Formula == nil, f.Amount == nil, "%s needs either a Formula or an Amount", f.Name)
	}
}

func TestWithoutEvidenceEveryFigureIsUnknown(t *testing.T) {
	assert.Empty(t, Compute(Deployment, tenSeconds()))

	ofWorker := Compute(Worker, tenSeconds())
	assert.Len(t, ofWorker, 1)
	assert.Zero(t, ofWorker.Value("coverage"), "no scrape is a known fact")
}

func TestEveryNumberInTheTablesIsAFigure(t *testing.T) {
	rows := map[Scope]any{Deployment: &schema.WindowRow{}, Worker: &schema.WorkerRow{}}
	ofTheWindowItself := []string{"concurrency", "start_ns", "end_ns", "duration_s", "bounds_uncertainty_s", "estimated_uncertainty_j", "request_rate", "repeat", "attempt"}

	for scope, row := range rows {
		filled := slices.Clone(ofTheWindowItself)
		for _, f := range table {
			if f.Scope&scope != 0 {
				low, high := boundColumns(f)
				filled = append(filled, valueColumn(f, true), valueColumn(f, false), low, high)
			}
		}

		for column := range columnsOf[scope] {
			columnsOf[scope].set(row, column, 7)
			if columnsOf[scope].get(row, column) == 7 {
				assert.Contains(t, filled, column)
			}
		}
	}
}

func TestFiguresOfTheClient(t *testing.T) {
	facts := tenSeconds()
	facts.Result = &client.Result{DurationS: new(8.0), Completed: new(20.0), InputTokens: new(2000.0), OutputTokens: new(400.0)}
	facts.Result.SetLatencyMS(client.FirstToken, client.P99, new(250.0))
	facts.GPUs.Count = 2

	figures := Compute(Deployment, facts)
	assert.Equal(t, 2.5, figures.Value("client_requests_per_s"))
	assert.Equal(t, 300.0, figures.Value("client_total_tokens_per_s"))
	assert.Equal(t, 25.0, figures.Value("output_tokens_per_s_per_gpu"))
	assert.Equal(t, 12.5, figures.Value("output_tokens_per_s_per_user"))
	assert.Equal(t, 0.25, figures.Value("client_ttft_p99_s"))
	assert.True(t, math.IsNaN(figures.Value("client_ttft_p50_s")))
}

func TestADivisionByZeroIsUnknown(t *testing.T) {
	facts := tenSeconds()
	facts.Result = &client.Result{DurationS: new(0.0), Completed: new(20.0)}
	assert.True(t, math.IsNaN(Compute(Deployment, facts).Value("client_requests_per_s")))
}

func TestAMisspeltNamePanics(t *testing.T) {
	assert.PanicsWithValue(t, `"joules" is no figure: see docs/reference/figures.md`, func() { Set{}.Value("joules") })
}

func TestEachSourceHasItsOwnGrade(t *testing.T) {
	names := []string{"client_output_tokens_per_s", "output_tokens_per_s", "running", "total_gpu_energy_j", "gpus"}
	for name, c := range map[string]struct {
		verdicts schema.WindowRow
		grades   []string
	}{
		"all is well": {
			schema.WindowRow{Valid: true, MetricsValid: true, EnergyGrade: new("measured")},
			[]string{"measured", "measured", "measured", "measured", "measured"},
		},
		"a gap": {
			schema.WindowRow{Valid: true, MetricsReasons: []string{"scrape_gap"}, EnergyGrade: new("measured")},
			[]string{"measured", "measured", "invalid", "measured", "measured"},
		},
		"inferred bounds": {
			schema.WindowRow{Valid: true, MetricsValid: true, EnergyGrade: new("estimated")},
			[]string{"measured", "measured", "measured", "estimated", "measured"},
		},
		"failed requests": {
			schema.WindowRow{MetricsValid: true, Reasons: []string{"requests_failed"}},
			[]string{"invalid", "invalid", "invalid", "invalid", "invalid"},
		},
	} {
		var set Set
		for _, figure := range names {
			set = append(set, Entry{Figure: Named(figure), Value: 1})
		}
		set.Grade(&c.verdicts, nil)

		for i, figure := range names {
			grade, _ := set.GradeOf(figure)
			assert.Equal(t, c.grades[i], grade, "%s: %s", name, figure)
		}
	}
}

func TestThroughputWithoutAClientHasTheServersGrade(t *testing.T) {
	set := Set{{Figure: Named("output_tokens_per_s"), Value: 1}}
	set.Grade(&schema.WindowRow{Valid: true, MetricsReasons: []string{"scrape_gap"}}, nil)

	grade, reasons := set.GradeOf("output_tokens_per_s")
	assert.Equal(t, "invalid", grade)
	assert.Equal(t, []string{"scrape_gap"}, reasons)
}
