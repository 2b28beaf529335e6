package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

const (
	churnSeconds   = 40
	churnEach      = 500 // new series in each scrape: enough that those which are gone are paged out
	churningSeries = (churnSeconds+1)*churnEach + 3
)

// churning has a counter that stays, and a counter and a gauge that are gone from second 6 to second 34.
func churning(t *testing.T) string {
	dir := raw(every(churnSeconds, bodies{"agg-0": func(second int) string {
		var body strings.Builder
		fmt.Fprintln(&body, `vllm:generation_tokens_total{adapter="stays"}`, 10*second)
		if second <= 5 || second >= 35 {
			fmt.Fprintln(&body, `vllm:generation_tokens_total{adapter="returns"}`, 1000+3*second)
			fmt.Fprintln(&body, `vllm:num_requests_waiting{adapter="returns"}`, 7)
		}
		for i := range churnEach {
			name := []string{"other_total", "vllm:prompt_tokens_total", "vllm:num_requests_running"}[i%3]
			fmt.Fprintf(&body, "%s{request=\"%d-%d\"} 2\n", name, second, i)
		}
		return body.String()
	}})).write(t)

	powerkit.Window{Concurrency: 1, From: 1, To: 20}.Write(t, dir)
	powerkit.Window{Concurrency: 2, From: 20, To: 39}.Write(t, dir)
	return dir
}

func TestASeriesThatReturnsAfterMuchChurnGoesOnFromWhereItWas(t *testing.T) {
	p := processInput(t, Input{Dir: churning(t), MaxSeries: churningSeries})

	series := p.series()
	require.Len(t, series, churningSeries)
	assert.Equal(t, map[string]string{"adapter": "returns"}, series[1].Labels)
	assert.Equal(t, map[string]string{"request": "40-499"}, series[churningSeries-1].Labels)

	var returning []schema.SampleRow
	for _, row := range p.samples() {
		if row.SeriesID == 1 {
			returning = append(returning, row)
		}
	}
	assert.Equal(t, []float64{1000, 1003, 1006, 1009, 1012, 1015, 1105, 1108, 1111, 1114, 1117, 1120}, values(returning))

	var increases []*float64
	for _, row := range testkit.Rows[schema.StatsRow](t, p.out, schema.StatsTable) {
		if row.SeriesID == 1 && *row.Concurrency == 2 {
			increases = append(increases, row.Increase)
		}
	}
	assert.Equal(t, "57", shown(increases...), "3 a second for 19 s")

	for _, w := range p.Windows {
		assert.Equal(t, "247", shown(w.ServerOutputTokens), "13 a second for 19 s")
	}
	last := p.signals()[churnSeconds]
	assert.Equal(t, "332 7", shown(last.Running, last.Waiting), "166 gauges of 2")
}

func TestTheLimitOnSeriesCountsThoseThatAreGone(t *testing.T) {
	_, err := Process(t.Context(), Input{Dir: churning(t), MaxSeries: churningSeries - 1}, t.TempDir())
	require.ErrorContains(t, err, "raise --max-series")
}

// The first limit stops the parsing of a body. By the second the parser has forgotten series, and the catalog meets it.
func TestTheLimitOnSeriesNamesTheSameCountWhoeverMeetsIt(t *testing.T) {
	dir := raw(every(20, bodies{"agg-0": func(second int) string {
		var body strings.Builder
		for i := range churnEach {
			fmt.Fprintf(&body, "other_total{request=\"%d-%d\"} 2\n", second, i)
		}
		return body.String()
	}})).write(t)

	for _, limit := range []int{700, 7200} {
		_, err := Process(t.Context(), Input{Dir: dir, MaxSeries: limit}, t.TempDir())
		require.ErrorContains(t, err, fmt.Sprintf(`"other_total" (%d)`, limit+1))
	}
}
