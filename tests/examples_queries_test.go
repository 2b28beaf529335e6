//go:build integration

package tests

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

// exampleCounts are each window's requests, with their low and high bounds and the client's count. Of the 10 s of c=4,
// 9 lie between scrapes inside it, and of the 5 s of c=8, 4. A counter that vanished leaves no high bound.
var exampleCounts = []string{
	"measured | c=4 | agg | 10 | 9 | 10 | 10",
	"measured | c=8 | agg | 10 | 8 | 10 | 10",
	"twin (estimated) | c=4 | agg | 10 | 9 | 10 | 10",
	"twin (estimated) | c=8 | agg | 10 | 8 | 10 | 10",
	"twin (powerless) | c=4 | agg | 10 | 9 | 10 | 10",
	"twin (powerless) | c=8 | agg | 10 | 8 | - | 10",
}

// queryCheck says what the rows of a query must be.
type queryCheck struct {
	runs   []string // only their rows are checked, if any are given
	places []int    // only these columns are checked, if any are given
	want   []string
}

func TestIntegrationQueriesReadManyRuns(t *testing.T) {
	t.Parallel()
	answers := runQueries(t, exampleCampaign(t))

	checks := checksOfMadeUpRuns()
	for heading, more := range checksOfRecordedRuns(t) {
		checks[heading] = append(checks[heading], more...)
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(answers)), slices.Collect(maps.Keys(checks)), "every query is checked")

	for heading, rows := range answers {
		for _, check := range checks[heading] {
			chosen := rows
			if check.runs != nil {
				chosen = rows.of(check.runs...)
			}
			assert.Equal(t, check.want, chosen.text(check.places...), heading)
		}
	}

	_, first, second, _ := sweepResults(t)
	a, b := first.tokensPerS(), second.tokensPerS()
	repeated := exampleLine("sweep", "c=2", "output_tokens_per_s", 2, (a+b)/2, math.Abs(a-b)/math.Sqrt2, false)
	assert.Contains(t, answers["Each point, over its valid repeats"].text(), repeated)

	lost := strings.Count(testkit.Read(t, testkit.Root("testdata", "511a7d8", "logs", "outage", "scrape_errors.jsonl")), "\n")
	assert.Equal(t, exampleLine("outage", "decode-1", lost), answers["Which scrapes were slow or failed"].text(0, 1, 3)[0])
}

func TestIntegrationQueriesReadOneRunWithEmptyTables(t *testing.T) {
	t.Parallel()
	onlyResult, onlyCapture := sparseExamples(t)

	const best = "Many runs, by name and setting"
	assert.Equal(t, []string{"result | - | - | c=4 | 50"}, runQueries(t, onlyResult)[best].text())
	assert.Equal(t, []string{"capture | - | - | - | -"}, runQueries(t, onlyCapture)[best].text())
}

func TestIntegrationQueriesReadTheMostCompleteFolderOfARun(t *testing.T) {
	t.Parallel()
	answers := runQueries(t, stagesOfARun(t))

	want := slices.Insert(slices.Clone(passedOverStages), 3, "4-whole | -")
	assert.Equal(t, want, answers["Which folders are read"].text(0, 3))
	assert.Equal(t, []string{"c=4 | 2", "c=8 | 0.999"}, answers["Energy per token, whether measured or estimated"].text(1, 2))
}

func checksOfMadeUpRuns() map[string][]queryCheck {
	var samples []string
	for _, worker := range []string{"agg-0", "agg-1"} {
		for second := range exampleSeconds + 1 {
			samples = append(samples, exampleLine(worker, second, 1))
		}
	}
	measured := []string{"measured"}

	// The GPUs flicker by 1 W about their mean, which shows in the fourth digit of a window of 5 s, and in an estimate's bounds.
	return map[string][]queryCheck{
		"Which folders are read": {{want: []string{
			"base | measured | false | -",
			"copy/deeper | - | - | base",
			"estimated | twin (estimated) | false | -",
			"first-release | - | - | -",
			"outage | outage | true | -",
			"powerless | twin (powerless) | false | -",
			"sweep | sweep | true | -",
		}}},
		"Each window at a glance": {{runs: madeUpRuns, places: []int{0, 1, 2, 3, 4}, want: []string{
			"measured | c=4 | true | measured | 50",
			"measured | c=8 | true | measured | 100",
			"twin (estimated) | c=4 | true | estimated | 50",
			"twin (estimated) | c=8 | true | estimated | 100",
			"twin (powerless) | c=4 | true | - | 50",
			"twin (powerless) | c=8 | true | - | 100",
		}}},
		"Energy per token, whether measured or estimated": {{runs: madeUpRuns, want: []string{
			"measured | c=4 | 2 | - | - | measured | []",
			"measured | c=8 | 0.999 | - | - | measured | []",
			"twin (estimated) | c=4 | 4 | 3.98 | 4.02 | estimated | [manifest_status_not_complete]",
			"twin (estimated) | c=8 | 1.999 | 1.99 | 2.01 | estimated | [manifest_status_not_complete]",
		}}},
		"Each point, over its valid repeats": {{runs: []string{estimatedRun}, places: []int{1, 2, 3, 4, 6}, want: []string{
			"c=4 | joules_per_output_token | 1 | 4 | true",
			"c=8 | joules_per_output_token | 1 | 1.999 | true",
			"c=4 | output_tokens_per_s | 1 | 50 | false",
			"c=8 | output_tokens_per_s | 1 | 100 | false",
		}}},
		"Many runs, by name and setting": {{runs: madeUpRuns, want: []string{
			"measured | 8 | - | c=8 | 100",
			"twin (estimated) | - | - | c=8 | 100",
			"twin (powerless) | - | - | c=8 | 100",
		}}},
		"Which windows have their requests": {{runs: measured, want: []string{
			"measured | c=4 | 10 | 0 | 0 | -",
			"measured | c=8 | 10 | 0 | 0 | -",
		}}},
		"Which worker does less than the others": {{runs: measured, want: []string{
			"measured | c=4 | agg-0 | 0.2 | 1 | - | 0.1",
			"measured | c=4 | agg-1 | 0.8 | 1 | - | 0.1",
			"measured | c=8 | agg-0 | 0.2 | 1 | - | 0.1",
			"measured | c=8 | agg-1 | 0.8 | 1 | - | 0.1",
		}}},
		"The increase of any counter, with its bounds": {{runs: madeUpRuns, want: exampleCounts}},
		"Any gauge, by a label": {{runs: []string{estimatedRun}, places: []int{1, 2, 3, 4, 5}, want: []string{
			"c=4 | agg-0 | 0 | 0.2 | 0.2",
			"c=4 | agg-1 | 0 | 0.2 | 0.2",
			"c=8 | agg-0 | 0 | 0.2 | 0.2",
			"c=8 | agg-1 | 0 | 0.2 | 0.2",
		}}},
		"The deployment's throughput, every 10 seconds": {{runs: measured, places: []int{1, 2}, want: []string{
			exampleLine(0, 7.5*50/10),
			exampleLine(10, 2.5*50/10),
			exampleLine(20, 2.5*100/10),
			exampleLine(30, 2.5*100/4),
		}}},
		"The raw samples of one metric":     {{runs: measured, places: []int{1, 3, 4}, want: samples}},
		"What was recorded":                 {{runs: []string{"DCGM_FI_DEV_GPU_TEMP"}, places: []int{2, 3}, want: []string{"1 | 1"}}},
		"Which scrapes were slow or failed": {{runs: measured, places: []int{1, 2, 3}, want: []string{"agg-0 | 35 | 0", "agg-1 | 35 | 0", "gpu-n | 35 | 0"}}},
		"Power by GPU": {{runs: madeUpRuns, want: []string{
			"measured | c=4 | n | 0 | 100 | 101 | measured",
			"measured | c=8 | n | 0 | 99.8 | 101 | measured",
			"twin (estimated) | c=4 | n | 0 | 200 | 201 | estimated",
			"twin (estimated) | c=8 | n | 0 | 199.8 | 201 | estimated",
		}}},
		"Which GPUs ran hot or were slowed down": {{runs: madeUpRuns, places: []int{0, 3, 4}, want: []string{exampleLine("measured", 40+32, 1000-10*32)}}},
	}
}

func checksOfRecordedRuns(t *testing.T) map[string][]queryCheck {
	_, first, second, _ := sweepResults(t)
	mean := (first.tokensPerS() + second.tokensPerS()) / 2
	sweep := []string{"sweep"}
	validWindows := []string{"rate=5", "c=2 #1", "c=2 #2", "c=2 cache=warm"}
	noOutage := queryCheck{runs: []string{"outage"}}

	var slowest []string
	waitsS := sweepWaitsS(t, "result", "result-2", "result-3", "result-4")
	for place := 1; place <= 3; place++ {
		slowest = append(slowest, exampleLine("sweep", waitsS[len(waitsS)-place]))
	}

	return map[string][]queryCheck{
		"Each window at a glance": {
			{runs: sweep, places: []int{1, 7}, want: []string{
				"rate=5 | -", "c=2 #1 | -", "c=2 #2 | -", "c=2 cache=warm | -", "c=4 | [requests_failed]", "result-6 | [measurement_window_incomplete]",
			}},
			{runs: noOutage.runs, places: []int{2, 7}, want: []string{"true | [scrape_gap]"}},
		},
		"Energy per token, whether measured or estimated": {{runs: sweep, places: []int{1}, want: validWindows}},
		"Many runs, by name and setting":                  {{runs: sweep, places: []int{3, 4}, want: []string{exampleLine("c=2", mean)}}},
		"Which windows have their requests": {{runs: sweep, places: []int{1, 3, 4, 5}, want: []string{
			"rate=5 | 15 | 0 | -",
			"c=2 #1 | 35 | 0 | -",
			"c=2 #2 | 35 | 0 | -",
			"c=2 cache=warm | 34 | 0 | -",
			"c=4 | 83 | 16 | Bad Request",
			"result-6 | 0 | 0 | -",
		}}},
		"The slowest requests, and what the servers held when they started": {{places: []int{0, 2}, want: slowest}},
		"Which worker does less than the others":                            {noOutage},
		"The increase of any counter, with its bounds":                      {noOutage},
		"Any gauge, by a label":                                             {noOutage},
	}
}
