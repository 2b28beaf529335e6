package processor

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit/powerkit"
)

func TestTheReportSaysWhatIsMissing(t *testing.T) {
	silent := raw(scrape(0, "agg-0", "vllm:num_requests_running NaN\n"))
	silent["scrape_errors.jsonl"] = failure(0, "agg-1", "refused")
	report := process(t, silent.write(t)).report()
	for _, want := range []string{"No windows", "No power was measured", "Only one scrape", "never answered: refused"} {
		assert.Contains(t, report, want)
	}
	assert.Contains(t, process(t, powerkit.New(t, 15, []powerkit.GPU{ramp("agg")}, tenSeconds).Seal().LogDir).report(), "No metrics")
	assert.Contains(t, process(t, powerkit.New(t, 0, nil).LogDir).report(), "No metrics")
}

func TestTextFromTheCaptureStaysText(t *testing.T) {
	const attack = "</script><img src=x>"
	record := strings.Replace(scrape(0, "agg-0", "vllm:num_requests_running 1\nbad\n"), `"worker":"agg-0"`, `"worker":"`+attack+`"`, 1)
	report := process(t, raw(record).write(t)).report()
	assert.NotContains(t, report, attack)
	assert.Contains(t, report, "&lt;/script&gt;&lt;img src=x&gt;")
}

func TestChartsKeepGapsAndPeaks(t *testing.T) {
	body := func(second int) string {
		switch second {
		case 2:
			return ""
		case 4, 4321:
			return "vllm:num_requests_running 99\n"
		}
		return "vllm:num_requests_running 1\n"
	}
	assert.Equal(t, "1 1 - 1 99 1", shown(process(t, raw(every(5, bodies{"agg-0": body})).write(t)).page().line("agg-running", "agg-0")...))

	thinned := process(t, raw(every(10_000, bodies{"agg-0": body})).write(t)).page().line("agg-running", "agg-0")
	require.LessOrEqual(t, len(thinned), 4004)
	assert.Equal(t, 2, strings.Count(shown(thinned...), "99"))
	assert.Equal(t, 1, strings.Count(shown(thinned...), "-"))
}

func TestTheReportOfManyTargetsIsSmall(t *testing.T) {
	t.Parallel()
	// Enough scrapes to fill every point that a chart may have, with values of many digits.
	all := bodies{}
	for worker := range 30 {
		all[fmt.Sprint("decode-", worker)] = func(second int) string {
			v := float64(second*7919+worker) / 7
			return fmt.Sprintf("vllm:num_requests_running %v\nvllm:num_requests_waiting %[1]v\nvllm:kv_cache_usage_perc %v\n"+
				"vllm:prompt_tokens_total %v\nvllm:generation_tokens_total %[3]v\n", v, 1/v, v*v)
		}
	}
	assert.Less(t, len(process(t, raw(every(2100, all)).write(t)).report()), 5_000_000)
}

func TestAnOutageIsMarkedAndGivesNoRate(t *testing.T) {
	body := func(second int) string {
		if second > 2 && second < 8 {
			return ""
		}
		return rising(map[string]float64{tokensTotal: 10})(second)
	}
	restarting := func(second int) string { return rising(map[string]float64{tokensTotal: 10})(second % 6) }
	stopping := func(second int) string {
		if second > 4 {
			return ""
		}
		return body(0)
	}
	logs := raw(every(10, bodies{"agg-0": body, "agg-1": restarting, "agg-2": stopping, "agg-3": body})) // nobody asked agg-3
	logs["scrape_errors.jsonl"] = failure(3, "agg-0", "refused") + failure(5, "agg-2", "refused")
	p := process(t, logs.write(t)).page()

	assert.Equal(t, "- 10 10 - - - - - - 10 10", shown(p.line("agg-output", "agg-0")...))
	assert.ElementsMatch(t, []mark{{"agg-0", 2, new(8.0)}, {"agg-1", 6, nil}, {"agg-2", 4, new(10.0)}}, p.Sections[0].Marks)
}

func TestEachGPUHasItsClockAndThrottling(t *testing.T) {
	readings := map[string]float64{"DCGM_FI_DEV_SM_CLOCK": 1200, "DCGM_FI_DEV_GPU_TEMP": 88, "DCGM_FI_DEV_CLOCKS_EVENT_REASONS": 0x40}
	p := process(t, raw(every(2, bodies{"agg-0": steady})).withGPU(t, "agg-0", 2, readings).write(t)).page()

	const gpu = "GPU 0 of gpu-n (agg-0)"
	assert.Equal(t, "1200 1200 1200", shown(p.line("gpu-clock", gpu)...))
	assert.Equal(t, "88 88 88", shown(p.line("gpu-temperature", gpu)...))
	assert.Equal(t, "1 1 1", shown(p.line("gpu-throttling", gpu)...))
}

func TestRequestsAreDrawnByTheirStartWithTheQueueThatTheyMet(t *testing.T) {
	counters := working(map[string]float64{tokensTotal: 40}, stretch{2.5, 12.5})
	body := func(second int) string { return counters(second) + fmt.Sprintln("vllm:num_requests_waiting", second) }
	dir := raw(every(20, bodies{"agg-0": body})).write(t)
	const markup = "<img src=x>"
	record(t, dir, call{from: 1, to: 13, result: fourRequests.with(result{"errors": []string{"", "", "", markup}})})

	p := process(t, dir)
	requests := p.page().Requests[0]
	assert.True(t, requests.Timed)
	assert.InDeltaSlice(t, []float64{2.5, 6, 7.5, 12.1}, requests.X, 0.05)
	assert.Equal(t, "100 200 - 400", shown(requests.TTFT...))
	assert.Equal(t, "2 6 7 12", shown(requests.Waiting...))
	assert.Equal(t, []int{2}, requests.FailedAt)
	assert.NotContains(t, p.report(), markup)
}

func TestRequestsWithoutStartsAreDrawnInTheClientsOrder(t *testing.T) {
	requests := process(t, swept(t, around(threeRequests)).LogDir).page().Requests[0]
	assert.False(t, requests.Timed)
	assert.Equal(t, []float64{1, 2, 3}, requests.X)
	assert.Equal(t, "140 380 400", shown(requests.E2E...))
}

func TestThePhasesOfARequestAreDrawnToScale(t *testing.T) {
	rates := map[string]float64{tokensTotal: 50, "vllm:request_success_total": 1}
	for phase, seconds := range map[string]float64{"queue": 1, "prefill": 0.5, "decode": 2.5} {
		rates["vllm:request_"+phase+"_time_seconds_sum"] = seconds
		rates["vllm:request_"+phase+"_time_seconds_count"] = 1
	}
	p, _ := inWindow(t, raw(every(15, bodies{"agg-0": rising(rates)})))

	assert.Equal(t, "1 s in the queue 500 ms in prefill 2.5 s in decode", p.page().text(`id="bars-phases".*?</svg>(.*?)</p>`))
	assert.Regexp(t, `x="0.00%" width="25.00%".*x="25.00%" width="12.50%".*x="37.50%" width="62.50%"`, p.page().html)
}

func TestTheReportCountsEveryFindingThatItLeavesOut(t *testing.T) {
	claimsWith := func(silentWorkers int) int {
		var failures strings.Builder
		for worker := range silentWorkers {
			failures.WriteString(failure(0, fmt.Sprint("decode-", worker), fmt.Sprint("refused by ", worker)))
		}
		fs := raw(every(3, bodies{"agg-0": steady}))
		fs["scrape_errors.jsonl"] = failures.String()

		page := process(t, fs.write(t)).page()
		leftOut, err := strconv.Atoi(page.text(`id="findings">.*?no room for (\d+) more`))
		require.NoError(t, err)
		return strings.Count(page.html, `<span class="said">`) + leftOut
	}
	assert.Equal(t, 100, claimsWith(250)-claimsWith(150))
}

func TestThePageOfARunShowsOnlyItsOwnPartOfASharedPowerLog(t *testing.T) {
	logs := raw(every(15, bodies{"agg-0": vllmAt(4, 0, 0.1)}))
	logs["gpu.csv"] = smiHeader + rounds(-600, 600, func(second int) string {
		if second < 0 || second > 15 {
			return fmt.Sprintf("TIME, 0, %d W, 30\n", near(700, second)) // the work of other runs
		}
		return fmt.Sprintf("TIME, 0, %d W, 30\n", near(100, second))
	})
	page := overTenSeconds(t, logs.planning(t, "agg-0 n1 0"), PowerLogs{}).page()

	assert.Contains(t, page.words(), "2027-01-15 08:00:00 UTC · 15s")
	watts := page.line("gpu-power", "GPU 0 of n1 (agg-0)")
	require.Len(t, watts, 16)
	assert.Equal(t, "99 101", shown(watts[0], watts[15]))
}
