package processor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// fourRequests is a result of vLLM's Rust client, whose starts count from that of the run.
// The third request has one token, and the fourth was rejected.
var fourRequests = between(2, 12).concurrency(4).with(result{
	"completed": 3, "failed": 1, "total_input_tokens": 60, "total_output_tokens": 8,
	"benchmark_start_time_unix": nil, "benchmark_end_time_unix": nil, "steady_state": nil,

	"start_times": []float64{0, 3.5, 9.6, 5},
	"input_lens":  []int{10, 20, 30, 40},
	"output_lens": []int{3, 4, 1, 0},
	"ttfts":       []float64{0.1, 0.2, 0.4, 0},
	"itls":        [][]float64{{0.01, 0.03}, {0.04, 0.04, 0.1}, {}, {}},
	"errors":      []string{"", "", "", "Bad Request"},
})

// threeRequests has the same that succeeded, and no failure.
var threeRequests = between(2, 12).concurrency(4).with(result{
	"completed": 3, "total_input_tokens": 60, "total_output_tokens": 8,

	"input_lens":  []int{10, 20, 30},
	"output_lens": []int{3, 4, 1},
	"ttfts":       []float64{0.1, 0.2, 0.4},
	"itls":        [][]float64{{0.01, 0.03}, {0.04, 0.04, 0.1}, {}},
})

func (p processed) requests() []schema.RequestRow {
	return testkit.Rows[schema.RequestRow](p.t, p.out, "requests.parquet")
}

func TestEachRequestHasItsLatenciesAndTheServersStateAtItsStart(t *testing.T) {
	// Each second, a worker has one more request running, two more waiting and 1% more of its cache in use.
	counters := working(map[string]float64{"vllm:generation_tokens_total": 40}, stretch{2.5, 12.5})
	gauges := rising(map[string]float64{"vllm:num_requests_running": 1, "vllm:num_requests_waiting": 2, "vllm:kv_cache_usage_perc": 0.01})
	body := func(second int) string { return counters(second) + gauges(second%13) }
	dir := raw(every(20, bodies{"agg-0": body, "agg-1": body})).write(t)
	record(t, dir, call{from: 1, to: 13, result: fourRequests})

	var rows []string
	for _, r := range process(t, dir).requests() {
		rows = append(rows, fmt.Sprintf("%d at %.1f: %s, %d %d %v %q; %s", r.Index, float64(*r.StartNS-ns(0))/1e9,
			shown(r.TTFTS, r.TPOTS, r.E2ES, r.MaxITLS), *r.InputTokens, *r.OutputTokens, r.OK, *cmp.Or(r.Error, new("")),
			shown(r.Running, r.Waiting, r.KVUsage)))
	}
	assert.Equal(t, []string{
		`0 at 2.5: 0.1 0.02 0.14 0.03, 10 3 true ""; 4 8 0.02`,
		`1 at 6.0: 0.2 0.06 0.38 0.1, 20 4 true ""; 12 24 0.06`,
		`2 at 12.1: 0.4 - 0.4 -, 30 1 true ""; 24 48 0.12`,
		`3 at 7.5: - - - -, 40 0 false "Bad Request"; 14 28 0.07`,
	}, rows)
}

func TestARequestWithoutAStartHasNoState(t *testing.T) {
	dir := raw(every(20, bodies{"agg-0": rising(map[string]float64{"vllm:num_requests_running": 1})})).write(t)
	record(t, dir, around(threeRequests))

	requests := process(t, dir).requests()
	require.Len(t, requests, 3)
	for _, r := range requests {
		assert.Nil(t, r.StartNS)
		assert.Equal(t, "- - -", shown(r.Running, r.Waiting, r.KVUsage))
	}
}

func TestPercentilesAreTheClientsOwnOrElseThoseOfItsRequests(t *testing.T) {
	p := process(t, swept(t, around(threeRequests.with(result{"p99_ttft_ms": 777, "p99.9_ttft_ms": 888}))).LogDir)

	// Of three values, the 90th percentile lies 0.8 of the way from the second to the third.
	for name, want := range map[string]string{
		"client_ttft_p50_s":          "0.2",
		"client_ttft_p90_s":          "0.36",
		"client_ttft_p99_s":          "0.777",
		"client_ttft_p99.9_s":        "0.888",
		"client_tpot_p50_s":          "0.04",
		"client_itl_p50_s":           "0.04",
		"client_itl_p90_s":           "0.076",
		"client_e2e_p50_s":           "0.38",
		"interactivity_tokens_per_s": "25",
	} {
		assert.Equal(t, want, shown(p.figure("", name).Value), name)
	}
	requireSameWhenReadBack(t, Input{Dir: swept(t, around(threeRequests.with(result{"p99.9_ttft_ms": 888}))).LogDir})
}

func TestGoodputCountsTheRequestsWithinEveryLimit(t *testing.T) {
	const ms = time.Millisecond
	dir := swept(t, around(threeRequests.with(result{"request_goodput": 0.25}))).LogDir

	for want, limits := range map[string]GoodputLimits{
		"0.25": {},
		"0.3":  {FirstToken: 400 * ms, PerToken: 60 * ms, EndToEnd: 400 * ms}, // each is met exactly
		"0.2":  {PerToken: 20 * ms},                                           // a reply of one token passes
		"0.1":  {FirstToken: 200 * ms, EndToEnd: 379 * ms},
		"0":    {FirstToken: ms},
	} {
		p := processInput(t, Input{Dir: dir, Goodput: limits})
		assert.Equal(t, want, shown(p.figure("", "goodput_requests_per_s").Value), "%+v", limits)
		assert.Equal(t, limits.given(), slices.Contains(p.Notes, "goodput, in requests a second: "+want+" at c=4"), "%v", p.Notes)
	}
}

func TestGoodputIsUnknownWithoutTheRequests(t *testing.T) {
	dir := swept(t, around(between(2, 12).concurrency(4).with(result{"request_goodput": 0.25}))).LogDir

	p := processInput(t, Input{Dir: dir, Goodput: GoodputLimits{FirstToken: time.Second}})
	assert.NotContains(t, p.figuresOf(p.Windows[0]), "goodput_requests_per_s", "the client's own is by other limits")
	assert.Regexp(t, `^c=4: .*--save-detailed.*\(goodput_unknown\)$`, p.warnings())
}

func TestRequestsOutliveTheirResultAndAreTheSameByEitherWay(t *testing.T) {
	watched := t.TempDir()
	record(t, watched, around(threeRequests))
	require.NoError(t, os.RemoveAll(filepath.Join(watched, "results")))
	require.NoError(t, os.RemoveAll(filepath.Join(watched, "power")))
	stored := process(t, watched).requests()

	afterwards := files{"r.json": testkit.JSON(t, threeRequests)}.write(t)
	read := processInput(t, Input{Dir: afterwards, Results: []string{"r.json"}}).requests()

	require.Len(t, stored, 3)
	for i := range stored {
		stored[i].RunID = read[i].RunID
	}
	assert.Equal(t, read, stored)
}

func TestADamagedFileOfRequestsCostsOnlyThem(t *testing.T) {
	pkg := swept(t, around(threeRequests)).Edit("windows/r.requests.csv", "0.2,", "a fifth,")

	p := process(t, pkg.LogDir)
	assert.Empty(t, p.requests())
	assert.Equal(t, "0.2", shown(p.Windows[0].ClientTTFTP50S))
	assert.Regexp(t, `r\.requests\.csv: line 3 is not a request`, p.warnings())
}
