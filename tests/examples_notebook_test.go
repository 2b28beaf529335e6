//go:build integration

package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIntegrationNotebookReadsManyRuns(t *testing.T) {
	t.Parallel()
	onlyResult, onlyCapture := sparseExamples(t)
	answers := runNotebook(t, exampleCampaign(t), onlyResult, onlyCapture, stagesOfARun(t))

	assertNotebookTables(t, answers[0])
	assertNotebookCharts(t, answers[0])

	assert.Equal(t, []string{"result | point_id=wrong"}, answers[1]["runs"].text())
	assert.Equal(t, []string{"result | 0 | 0 | 0 | 0 | 0"}, answers[1]["timelines"].text())
	assert.Equal(t, []string{"capture | 2 | 2 | 2 | 2 | 0"}, answers[2]["timelines"].text())
	assert.Equal(t, []string{"capture | ."}, answers[2]["runs"].text())
	assert.Empty(t, answers[2]["counts"])

	assert.Equal(t, []string{"staged | 4-whole"}, answers[3]["runs"].text())
	assert.Equal(t, passedOverStages, answers[3]["passed over"].text())
}

func assertNotebookTables(t *testing.T, found map[string]exampleRows) {
	assert.Equal(t, []string{"measured", "outage", "sweep", estimatedRun, powerlessRun}, found["runs"].text(0))
	assert.Equal(t, []string{"copy/deeper | base"}, found["passed over"].text())
	assert.Equal(t, []string{"first-release"}, found["left out"].text())

	assert.Equal(t, exampleCounts, found["counts"].of(madeUpRuns...).text())
	assert.Empty(t, found["counts"].of("outage"))
	assert.Empty(t, found["shares"].of("outage"))
	assert.Equal(t, []string{"c=4 | agg-0 | 0.2", "c=4 | agg-1 | 0.8", "c=8 | agg-0 | 0.2", "c=8 | agg-1 | 0.8"}, found["shares"].of("measured").text(1, 2, 3))
	assert.Equal(t, []string{exampleLine("measured", 40+32, 1000-10*32)}, found["gpu_health"].of(madeUpRuns...).text(0, 4, 5))
	assert.Equal(t, []string{"70", "70", "70"}, found["samples"].of(madeUpRuns...).text(1))

	assert.Equal(t, []string{"sweep | rate=5 | 15", "sweep | c=2 | 70", "sweep | c=2 cache=warm | 34"}, found["latencies"].text(0, 1, 2))

	// Of the 70 requests of both repeats, the median is at place 34.5 and the 99th percentile at 68.31.
	waitsS := sweepWaitsS(t, "result-2", "result-3")
	pooled := exampleLine("c=2", (waitsS[34]+waitsS[35])/2, 0.69*waitsS[68]+0.31*waitsS[69])
	assert.Contains(t, found["latencies"].text(1, 3, 4), pooled)
}

// A drawn point is its run, its name, its place, whether it is filled, and the two ends of its bar.
func assertNotebookCharts(t *testing.T, found map[string]exampleRows) {
	assert.Equal(t, []string{
		"measured | c=4 | 50 | 2 | filled | 2 | 2",
		"measured | c=8 | 100 | 0.999 | filled | 0.999 | 0.999",
		"twin (estimated) | c=4 | 50 | 4 | hollow | 3.98 | 4.02",
		"twin (estimated) | c=8 | 100 | 1.999 | hollow | 1.99 | 2.01",
	}, found["joules_per_output_token"].of(madeUpRuns...).text())

	rate, first, second, warm := sweepResults(t)
	for figure, latency := range map[string]string{"client_ttft_p50_s": "median_ttft", "client_tpot_p50_s": "median_tpot", "client_e2e_p50_s": "median_e2el"} {
		point := func(name string, a, b sweepResult) string {
			x, y := a.seconds(latency), b.seconds(latency)
			return exampleLine("sweep", name, (a.tokensPerS()+b.tokensPerS())/2, (x+y)/2, "filled", min(x, y), max(x, y))
		}
		want := []string{point("rate=5", rate, rate), point("c=2", first, second), point("c=2 cache=warm", warm, warm)}
		assert.Equal(t, want, found[figure].of("sweep").text(), figure)
	}

	lines := found["lines of joules_per_output_token"]
	assert.Equal(t, []string{"measured | 50 | 100", "twin (estimated) | 50 | 100"}, lines.of(madeUpRuns...).text())
	assert.Len(t, lines.of("sweep"), 3, "no line joins a rate to a concurrency, or two sets of labels")

	assert.Equal(t, []string{
		"measured | 2 | 2 | 2 | 2 | 1",
		"outage (simulated) | 3 | 3 | 3 | 3 | 6",
		"sweep (simulated) | 3 | 3 | 3 | 3 | 6",
	}, found["timelines"].text())
}
