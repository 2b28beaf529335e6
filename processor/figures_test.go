package processor

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// figure returns a row of figures.parquet, in a run of one window. worker is "" for the deployment.
func (p processed) figure(worker, name string) schema.FigureRow {
	p.t.Helper()
	for _, row := range testkit.Rows[schema.FigureRow](p.t, p.out, "figures.parquet") {
		if row.Figure == name && (row.Worker == nil) == (worker == "") && (worker == "" || *row.Worker == worker) {
			return row
		}
	}
	require.Failf(p.t, "no such row", "%s of %q is not in figures.parquet", name, worker)
	return schema.FigureRow{}
}

// described gives a figure as "value low high unit grade reasons".
func described(row schema.FigureRow) string {
	return strings.TrimSpace(fmt.Sprint(shown(row.Value, row.Low, row.High), " ", row.Unit, " ", row.Grade, " ", strings.Join(row.Reasons, ",")))
}

func TestAFigureHasItsUnitAndItsGrade(t *testing.T) {
	p := thirtyTokensASecond(t)
	assert.Equal(t, "300 270 330 tokens measured", described(p.figure("", "server_output_tokens")))
	assert.Equal(t, "30 27 33 tokens/s measured", described(p.figure("agg-0", "output_tokens_per_s")))
	assert.Equal(t, "50 - - tokens/s measured", described(p.figure("", "output_tokens_per_s")))
}

func TestAGapMakesOnlyTheServersFiguresInvalid(t *testing.T) {
	body := func(second int) string {
		if second > 4 && second < 9 {
			return ""
		}
		return fmt.Sprintln("vllm:generation_tokens_total", 30*second)
	}
	p, _ := inWindow(t, raw(every(15, bodies{"agg-0": body})))
	assert.Equal(t, "300 270 330 tokens invalid scrape_gap", described(p.figure("", "server_output_tokens")))
	assert.Equal(t, "300 270 330 tokens invalid scrape_gap", described(p.figure("agg-0", "output_tokens")))
	assert.Equal(t, "0.5 - - share measured", described(p.figure("agg-0", "coverage")))
	assert.Equal(t, "500 - - tokens measured", described(p.figure("", "client_output_tokens")))
}

func TestAResultOfAnotherConcurrencyGivesTheLoadAndAWarning(t *testing.T) {
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("agg")}, tenSeconds).Seal()
	pkg.Edit("results/c4.json", `"max_concurrency":4`, `"max_concurrency":8`)
	body := rising(map[string]float64{"vllm:generation_tokens_total": 30})
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(15, bodies{"agg-0": body}))

	p := process(t, pkg.LogDir)
	assert.Equal(t, "c=8", p.Windows[0].Name)
	assert.Equal(t, []string{"window_for_result_missing"}, p.Windows[0].PowerReasons, "the package has it under another concurrency")
	assert.Contains(t, p.warnings(), "--concurrency was 4, and results/c4.json has a concurrency of 8")
	assert.Equal(t, "50 - - tokens/s measured", described(p.figure("", "output_tokens_per_s")))
}

func TestAPercentileIsBoundedByItsBucket(t *testing.T) {
	const bucket = "vllm:time_to_first_token_seconds_bucket"
	body := rising(map[string]float64{bucket + `{le="1"}`: 2, bucket + `{le="2"}`: 8, bucket + `{le="+Inf"}`: 10})
	p, _ := inWindow(t, raw(every(15, bodies{"agg-0": body})))

	// The 50th of 100 is the 30th of the 60 in its bucket.
	assert.Equal(t, "1.5 1 2 s measured", described(p.figure("", "ttft_p50_s")))
	assert.Equal(t, "- 2 - s measured", described(p.figure("agg-0", "ttft_p90_s")))
}

func TestAnEstimateIsBoundedBySlidingItsWindow(t *testing.T) {
	// Power is 100 W and 10 W more each second. The last tokens come between 12 s and 13 s.
	pkg := powerkit.New(t, 20, []powerkit.GPU{{Roles: []string{"agg"}, Watts: func(second int) float64 { return 100 + 10*float64(second) }}}).Seal()
	body := func(second int) string { return fmt.Sprintln("vllm:generation_tokens_total", 50*min(second, 13)) }
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(20, bodies{"agg-0": body}))
	result := testkit.Write(t, pkg.Path("late.json"), `{"duration":10,"completed":10,"total_input_tokens":1000,"total_output_tokens":500}`)
	saved := time.Unix(0, ns(15))
	require.NoError(t, os.Chtimes(result, saved, saved))

	// From 2.5 s to 12.5 s the mean is 175 W. Half a second either way changes it by 5 W,
	// and so does holding the lower or the higher of each two readings.
	p := processInput(t, Input{Dir: pkg.LogDir, Results: []string{"late.json"}})
	const why = "estimated window_bounds_inferred"
	assert.Equal(t, "1750 1650 1850 J "+why, described(p.figure("", "total_gpu_energy_j")))
	assert.Equal(t, "3.5 3.3 3.7 J/token "+why, described(p.figure("", "joules_per_output_token")))
	assert.Equal(t, "1750 1650 1850 J "+why, described(p.figure("agg-0", "gpu_energy_j")))
}

func TestFiguresEqualTheirColumnsInRecordedRuns(t *testing.T) {
	t.Parallel()
	grades := map[string]int{}
	for _, dir := range testkit.Glob(t, released("logs"), "*") {
		requireFiguresEqualColumns(processInput(t, Input{Dir: dir, Results: []string{"results/*.json"}}), grades)
	}
	assert.Len(t, grades, 3, "the runs must have figures of every grade")
}

// ofPower matches the figures whose own columns are null without power_valid.
var ofPower = regexp.MustCompile(`joule|_energy_j$|power_w$`)

// requireFiguresEqualColumns reads the tables by their own schemas, and counts the grades that it compared.
func requireFiguresEqualColumns(p processed, grades map[string]int) {
	type row = map[string]any
	wide := map[string]row{}
	owner := func(r row) string { return fmt.Sprint(r["window_id"], " ", r["worker"]) }
	for _, table := range []string{"windows.parquet", "workers.parquet"} {
		for _, r := range testkit.Rows[any](p.t, p.out, table) {
			wide[owner(r.(row))] = r.(row)
		}
	}

	powerValid := map[any]bool{}
	for _, w := range testkit.Rows[any](p.t, p.out, "windows.parquet") {
		powerValid[w.(row)["window_id"]] = w.(row)["power_valid"].(bool)
	}

	seen := map[string]bool{}
	for _, r := range testkit.Rows[any](p.t, p.out, "figures.parquet") {
		figure := r.(row)
		columns := wide[owner(figure)]
		require.NotNil(p.t, columns, owner(figure))

		name := figure["figure"].(string)
		if _, hasColumn := columns[name]; !hasColumn {
			continue
		}
		if ofPower.MatchString(name) && !powerValid[figure["window_id"]] {
			require.Nil(p.t, columns[name], name)
			name = "estimated_" + name
		}
		if _, hasColumn := columns[name]; !hasColumn {
			require.Equal(p.t, "measured", figure["grade"], "%s has no column, and so must not be an estimate", name)
			continue
		}

		require.Equal(p.t, fmt.Sprint(columns[name]), fmt.Sprint(figure["value"]), "%s of %s", name, owner(figure))
		require.False(p.t, seen[owner(figure)+name], "%s of %s stands twice", name, owner(figure))
		seen[owner(figure)+name] = true
		grades[figure["grade"].(string)]++
	}
}
