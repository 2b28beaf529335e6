package processor

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit/powerkit"
)

// writeSABench writes the result of a run of 10 s, which gives no bounds.
func writeSABench(t *testing.T, folder string, concurrency int, savedAt float64) {
	r := lasting(10).concurrency(concurrency).with(result{"best_of": 1, "backend": "dynamo", "total_output_tokens": 1000})
	writeResult(t, filepath.Join(folder, fmt.Sprintf("results_concurrency_%d_gpus_1.json", concurrency)), r, savedAt)
}

func TestWithoutWindowsTheResultsOfSABenchAreFound(t *testing.T) {
	pkg := powerkit.New(t, 40, []powerkit.GPU{powerkit.Flickering(200)})
	busyFrom := func(start, second int) int { return 100 * min(max(second-start, 0), 10) }
	raw(every(40, bodies{"agg-0": func(second int) string {
		return fmt.Sprintf("vllm:generation_tokens_total %d\n", busyFrom(2, second)+busyFrom(20, second))
	}})).writeInto(t, pkg.LogDir)
	writeSABench(t, pkg.Path("sa-bench_isl_100_osl_100"), 4, 13)
	writeSABench(t, pkg.Path("sa-bench_isl_100_osl_100"), 16, 31)
	writeSABench(t, raw(scrape(0, "agg-0", "up 1\n")).writeInto(t, pkg.Path("other/logs")), 64, 31) // another run's

	p := process(t, pkg.LogDir)
	assert.Equal(t, []string{"c=4", "c=16"}, p.names())
	assert.Equal(t, []string{"estimated", "estimated"}, p.energyGrades())
	assert.Equal(t, "2 2", p.valuesOf("joules_per_output_token"))
	assert.Contains(t, p.Notes, "no window was recorded, so they were made from sa-bench's results: sa-bench_isl_100_osl_100/results_concurrency_*.json")

	named := processInput(t, Input{Dir: pkg.LogDir, Results: []string{"*/*_4_*"}})
	assert.Equal(t, []string{"c=4"}, named.names())

	record(t, pkg.LogDir, load(8, 2, 12, 1))
	assert.Equal(t, []string{"c=8"}, process(t, pkg.LogDir).names())
}

func TestTheResultsOfManyJobsAreNotTakenForOneRun(t *testing.T) {
	outputs := t.TempDir()
	writeSABench(t, filepath.Join(outputs, "1", "logs", "sa-bench"), 4, 13)
	writeSABench(t, filepath.Join(outputs, "2", "logs", "sa-bench"), 4, 31)

	_, err := Process(t.Context(), Input{Dir: outputs}, t.TempDir())
	require.ErrorContains(t, err, "has no capture")
	assert.Equal(t, []string{"c=4"}, process(t, filepath.Join(outputs, "1", "logs")).names())
}
