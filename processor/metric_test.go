package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// unknownEngine has a counter, a gauge, a histogram and a summary. Its counts are so many times those of the first worker.
func unknownEngine(times float64) func(int) string {
	rises := func(series string, perS float64) string { return fmt.Sprint(series, " +", perS*times) }
	return server(
		"# TYPE jobs counter", "# HELP jobs Jobs done.", rises(`jobs_total{kind="a"}`, 1), rises(`jobs_total{kind="b"}`, 2), "jobs_created 5",
		"# TYPE depth gauge", fmt.Sprint("depth ", 3*times),
		"# TYPE wait_seconds histogram",
		rises(`wait_seconds_bucket{le="1"}`, 2), rises(`wait_seconds_bucket{le="2"}`, 8), rises(`wait_seconds_bucket{le="+Inf"}`, 10),
		rises("wait_seconds_sum", 15), rises("wait_seconds_count", 10),
		"# TYPE rpc summary", `rpc{quantile="0.5"} 1`, `rpc{quantile="0.9"} 4`, rises("rpc_sum", 6), rises("rpc_count", 3),
	)
}

// answer gives each row of each table as a line, with the numbers of its type.
func answer(t *testing.T, dir, glob string, by ...string) (lines []string) {
	report, err := Metric(t.Context(), Input{Dir: dir}, MetricQuery{Glob: glob, By: by})
	require.NoError(t, err)

	for _, table := range report.Metrics {
		for _, r := range table.Rows {
			numbers := map[string]string{
				schema.MetricCounter:   shown(r.Increase, r.IncreaseLow, r.IncreaseHigh, r.RatePerS),
				schema.MetricGauge:     shown(r.Mean, r.Peak, r.Sum),
				schema.MetricHistogram: shown(r.Increase, r.Mean, r.P50, r.P50Low, r.P50High, r.P99, r.P99Low, r.P99High),
			}[table.Type]

			line := []string{table.Metric, r.WindowName}
			for _, label := range table.By {
				line = append(line, r.Labels[label])
			}
			lines = append(lines, fmt.Sprintf("%s ×%d: %s%s", strings.Join(line, " "), r.Series, numbers, strings.Join(append([]string{""}, r.Reasons...), " ")))
		}
	}
	return lines
}

func TestMetricAnswersForEachType(t *testing.T) {
	p, _ := inWindow(t, raw(every(15, bodies{"agg-2": unknownEngine(1), "agg-10": unknownEngine(3)})))

	histogram := []string{"wait_seconds c=4 ×2: 400 1.5 1.5 1 2 - 2 -"}
	for query, want := range map[string][]string{
		"jobs_total":         {"jobs_total c=4 ×4: 120 108 132 12"},
		"jobs":               {"jobs_total c=4 ×4: 120 108 132 12"},
		"jobs* kind":         {"jobs_total c=4 a ×2: 40 36 44 4", "jobs_total c=4 b ×2: 80 72 88 8"},
		"*_created":          {"jobs_created c=4 ×2: 5 5 10"},
		"depth":              {"depth c=4 ×2: 6 9 12"},
		"depth worker":       {"depth c=4 agg-2 ×1: 3 3 3", "depth c=4 agg-10 ×1: 9 9 9"},
		"wait_seconds":       histogram,
		"wait*":              histogram,
		"*_bucket":           histogram,
		"wait_seconds_count": {"wait_seconds_count c=4 ×2: 400 360 440 40"},
		"wait* le": {
			"wait_seconds_bucket c=4 1 ×2: 80 72 88 8", "wait_seconds_bucket c=4 2 ×2: 320 288 352 32", "wait_seconds_bucket c=4 +Inf ×2: 400 360 440 40",
		},
		"rpc": {"rpc c=4 0.5 ×2: 1 1 2", "rpc c=4 0.9 ×2: 4 4 8", "rpc c=4 ×2: 120 2 - - - - - -"},
	} {
		words := strings.Fields(query)
		assert.Equal(t, want, answer(t, p.out, words[0], words[1:]...), query)
	}
}

func TestMetricNeverAddsRolesOrWhatIsUnknown(t *testing.T) {
	p := forTenSeconds(t, bodies{
		"decode-0":  server("n_total +1"),
		"decode-1":  onlyFrom(5, 15, server("n_total +1")),
		"prefill-0": server("n_total +2"),
	})
	assert.Equal(t, []string{
		"n_total c=4 prefill ×1: 20 20 20 2 target_not_bracketed",
		"n_total c=4 decode ×2: - 17 - - target_not_bracketed",
	}, answer(t, p.out, "n_total"))
}

func TestMetricTakesASeriesOwnLabelAndHistogramsOfOtherBuckets(t *testing.T) {
	p := forTenSeconds(t, bodies{
		"agg-0": server(`sent_total{worker="x",tp_rank="1"} +1`, `h_bucket{le="1"} +1`, `h_bucket{le="4"} +1`, `h_bucket{le="+Inf"} +1`),
		"agg-1": server(`h_bucket{le="2"} 0`, `h_bucket{le="4"} +3`, `h_bucket{le="+Inf"} +3`),
	})
	assert.Equal(t, []string{"sent_total c=4 x ×1: 10 10 10 1"}, answer(t, p.out, "sent*", "worker"))
	assert.Equal(t, []string{"h c=4 ×2: 40 - 2 0 4 3.96 0 4"}, answer(t, p.out, "h"))

	report, err := Metric(t.Context(), Input{Dir: p.out}, MetricQuery{Glob: "sent*"})
	require.NoError(t, err)
	assert.Contains(t, report.Metrics[0].Notes[0], "--by tp_rank")
}

func TestMetricWeighsAGaugeByTheTimeThatItWasThere(t *testing.T) {
	p := forTenSeconds(t, bodies{"agg-0": both(
		onlyFrom(0, 4, server(`queue{batch="1"} 30`)), // for 2 s of the window
		onlyFrom(5, 15, server(`queue{batch="2"} 10`)),
	)})
	assert.Equal(t, []string{"queue c=4 ×2: 14 30 14"}, answer(t, p.out, "queue"))
}

func TestMetricGivesNoPartOfAHistogramThatASeriesLacks(t *testing.T) {
	whole := server(`h_bucket{le="3"} +1`, `h_bucket{le="+Inf"} +1`, "h_count +1", "h_sum +2")

	p := forTenSeconds(t, bodies{"agg-0": whole, "agg-1": server(`h_bucket{le="3"} +1`, `h_bucket{le="+Inf"} +1`, "h_count +1")})
	assert.Equal(t, []string{"h c=4 ×2: 20 - 1.5 0 3 2.97 0 3"}, answer(t, p.out, "h"))

	p = forTenSeconds(t, bodies{"agg-0": whole, "agg-1": server("h_count +1", "h_sum +4")})
	assert.Equal(t, []string{"h c=4 ×2: 20 3 - - - - - -"}, answer(t, p.out, "h"))
}

func TestMetricJudgesAnExporterByItsOwnScrapes(t *testing.T) {
	fs := raw(every(60, bodies{"agg-0": fiftyTokens})).withGPU(t, "agg-0", 60, map[string]float64{"DCGM_FI_DEV_GPU_UTIL": 80})
	lines := strings.SplitAfter(fs["raw_dcgm.jsonl"], "\n")
	fs["raw_dcgm.jsonl"] = strings.Join(slices.Concat(lines[:25], lines[29:38]), "")

	assert.Equal(t, []string{
		"DCGM_FI_DEV_GPU_UTIL c=1 ×1: 80 80 80",
		"DCGM_FI_DEV_GPU_UTIL c=2 ×1: 80 80 80 scrape_gap",
		"DCGM_FI_DEV_GPU_UTIL c=3 ×0: - - - target_not_bracketed",
	}, answer(t, withThreeWindows(t, fs), "*UTIL"))
}

func TestMetricFindsAnyName(t *testing.T) {
	p := forTenSeconds(t, bodies{"agg-0": server(`{"a/b.c"} 1`, "x:time_to_first_token_seconds 1", `alpha{pp_rank="1"} 1`)})
	assert.Equal(t, []string{"a/b.c c=4 ×1: 1 1 1"}, answer(t, p.out, "*.c"))

	_, err := Metric(t.Context(), Input{Dir: p.out}, MetricQuery{Glob: "ttft"})
	require.ErrorContains(t, err, "the nearest are x:time_to_first_token_seconds, ")

	report, err := Metric(t.Context(), Input{Dir: p.out}, MetricQuery{Glob: "alpha"})
	require.NoError(t, err)
	assert.Contains(t, report.Metrics[0].Notes[0], "--by pp_rank")
}

func TestMetricSaysWhatToAskInstead(t *testing.T) {
	capture := raw(every(15, bodies{"agg-0": unknownEngine(1)}))
	p := during(t, 2, 12, capture)

	for want, c := range map[string]struct {
		in    Input
		query MetricQuery
	}{
		"no metric matches wiat_seconds; the nearest are wait_seconds, ": {Input{Dir: p.out}, MetricQuery{Glob: "wiat_seconds"}},
		"choose from kind, rank, role, worker":                           {Input{Dir: p.out}, MetricQuery{Glob: "jobs", By: []string{"knid"}}},
		"give the name alone, jobs_total,":                               {Input{Dir: p.out}, MetricQuery{Glob: `jobs_total{kind="a"}`}},
		"syntax error in pattern":                                        {Input{Dir: p.out}, MetricQuery{Glob: "a["}},
		"it has no window":                                               {Input{Dir: capture.write(t)}, MetricQuery{Glob: "jobs"}},
		"its windows are settled":                                        {Input{Dir: p.out, Results: []string{"*"}}, MetricQuery{Glob: "jobs"}},
		"stats.parquet, which earlier releases did not write":            {Input{Dir: released("processed", "healthy")}, MetricQuery{Glob: "*"}},
	} {
		_, err := Metric(t.Context(), c.in, c.query)
		assert.ErrorContains(t, err, want)
	}
}

func TestMetricProcessesALogDirectoryWhoseTablesLackStats(t *testing.T) {
	dir := raw(every(15, bodies{"agg-0": server("n_total +1")})).write(t)
	powerkit.Window{Concurrency: 4, From: 2, To: 12}.Write(t, dir)
	want := []string{"n_total c=4 ×1: 10 10 10 1"}

	assert.Equal(t, want, answer(t, dir, "n*"))
	assert.NoDirExists(t, filepath.Join(dir, "processed"))

	// An earlier release has replaced the tables that it knows, and left those of another run.
	other := forTenSeconds(t, bodies{"agg-0": server("n_total +7")})
	require.NoError(t, os.CopyFS(filepath.Join(dir, "processed"), os.DirFS(released("processed", "healthy"))))
	testkit.Write(t, filepath.Join(dir, "processed", "stats.parquet"), testkit.Read(t, other.out, "stats.parquet"))
	assert.Equal(t, want, answer(t, dir, "n*"))
}
