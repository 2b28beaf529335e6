package decide

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLimitsAsUsersTypeThem(t *testing.T) {
	for typed, want := range map[string]limit{
		"ttft_p99<1s":                    {figure: ttftP99, isUpper: true, bound: 1},
		"ttft_p99 <= 250 ms":             {figure: ttftP99, isUpper: true, inclusive: true, bound: 0.25},
		"client_ttft_p99_s<0.5":          {figure: ttftP99, isUpper: true, bound: 0.5},
		"ttft_p99_s<1m":                  {figure: "ttft_p99_s", isUpper: true, bound: 60},
		"itl_p99.9<.5s":                  {figure: "client_itl_p99.9_s", isUpper: true, bound: 0.5},
		"e2e_mean<1e1s":                  {figure: "client_e2e_mean_s", isUpper: true, bound: 10},
		"interactivity_tokens_per_s>=30": {figure: interactivity, inclusive: true, bound: 30},
		"output_tokens_per_s>5tokens/s":  {figure: throughput, bound: 5},
		"joules_per_output_token<2J":     {figure: energy, isUpper: true, bound: 2},
		"cache_hit_rate>50%":             {figure: "cache_hit_rate", bound: 0.5},
		"gpu_util_pct>50%":               {figure: "gpu_util_pct", bound: 50},
	} {
		got, err := parseLimit(typed)
		require.NoError(t, err, typed)
		got.text = ""
		assert.Equal(t, want, got, typed)
	}
}

func TestABadLimitSaysWhatIsWrong(t *testing.T) {
	for typed, says := range map[string]string{
		"ttft_p99":                       "in quotes",
		"ttft_p99=1s":                    "one of < <= > >=",
		"1s>ttft_p99":                    `"1s" is no figure`,
		"ttft_p99<200":                   "a time needs its unit, as in 200s or 200ms",
		"ttft_p99<-1s":                   "a number of 0 or more",
		"ttft_p99<NaN":                   "a number of 0 or more",
		"ttft_p99<1e999s":                "too large",
		"ttft_p99<1sec":                  "a time such as 200ms",
		"tft_p99<1s":                     "the nearest are ttft_p99,",
		"interactivity>30":               "the nearest are interactivity_tokens_per_s,",
		"cost<1":                         "the nearest are cost_per_million_output_tokens,",
		"interactivity_tokens_per_s>3ms": `is tokens/s, and not "ms"`,
		"cache_hit_rate>50":              "as in 50%",
	} {
		_, err := parseLimit(typed)
		require.ErrorContains(t, err, says, typed)
	}
}

func TestAMeanAtTheLimitMeetsOnlyAnInclusiveOne(t *testing.T) {
	fromMilliseconds := named("a", at(8, 100).with(ttftP99, 1100*0.001))
	for typed, meets := range map[string]bool{"ttft_p99<1.1s": false, "ttft_p99<=1100ms": true, "ttft_p99>1.1s": false, "ttft_p99>=1.1s": true} {
		assert.Equal(t, meets, fastest(t, typed, fromMilliseconds).Points[0].MeetsSLO, typed)
	}
}
