package processor

import (
	"fmt"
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
