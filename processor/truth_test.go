package processor

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/maybe"
	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// event is a request of simulated traffic, all of which counts at the moment that it ends.
type event struct {
	at, latencyS, tokens, cached float64
	failed                       bool
}

const trafficS = 120

var trafficBounds = []float64{0.1, 0.3, 1, 3, 10, math.Inf(1)}

// randomTraffic comes in bursts, with pauses between them. Each burst has its own latencies.
func randomTraffic(random *rand.Rand) (events []event) {
	for at := 0.0; at < trafficS; at += 4 * random.Float64() {
		scaleS, gapS := math.Exp(5*random.Float64()-3), 0.05+random.Float64()
		for range random.IntN(30) {
			at += gapS * random.ExpFloat64()
			tokens := float64(1 + random.IntN(100))
			events = append(events, event{at, scaleS * random.ExpFloat64(), tokens, math.Floor(tokens * random.Float64()), random.IntN(9) == 0})
		}
	}
	return events
}

func eventsBetween(events []event, from, to float64) []event {
	return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.at <= from || e.at > to })
}

func sumOver(events []event, of func(event) float64) (sum float64) {
	for _, e := range events {
		sum += of(e)
	}
	return sum
}

func countOf(events []event, wanted func(event) bool) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(events), func(e event) bool { return !wanted(e) })))
}

// trafficBody is what a server says after some events.
func trafficBody(events []event) string {
	var body strings.Builder
	tokens := sumOver(events, func(e event) float64 { return e.tokens })
	fmt.Fprintln(&body, tokensTotal, tokens)
	fmt.Fprintln(&body, "vllm:prompt_tokens_total", tokens)
	fmt.Fprintln(&body, "vllm:prompt_tokens_cached_total", sumOver(events, func(e event) float64 { return e.cached }))
	fmt.Fprintln(&body, requestsTotal+`{finished_reason="stop"}`, countOf(events, func(e event) bool { return !e.failed }))
	if failed := countOf(events, func(e event) bool { return e.failed }); failed > 0 { // it appears with the first
		fmt.Fprintln(&body, requestsTotal+`{finished_reason="error"}`, failed)
	}

	fmt.Fprintln(&body, "vllm:request_decode_time_seconds_sum", sumOver(events, func(e event) float64 { return e.latencyS }))
	fmt.Fprintln(&body, "vllm:request_decode_time_seconds_count", len(events))
	for _, bound := range trafficBounds {
		count := countOf(events, func(e event) bool { return e.latencyS <= bound })
		fmt.Fprintf(&body, "vllm:e2e_request_latency_seconds_bucket{le=\"%v\"} %v\n", bound, count)
	}
	return body.String()
}

// trueFigures works the figures out from the requests themselves.
func trueFigures(events []event) map[string]float64 {
	tokens := sumOver(events, func(e event) float64 { return e.tokens })
	failed := countOf(events, func(e event) bool { return e.failed })
	figures := map[string]float64{
		"output_tokens": tokens, "server_output_tokens": tokens,
		"requests": float64(len(events)) - failed, "server_requests": float64(len(events)) - failed,
		"server_failed_requests": failed,
	}
	if len(events) == 0 {
		return figures
	}

	figures["cache_hit_rate"] = sumOver(events, func(e event) float64 { return e.cached }) / tokens
	figures["decode_time_mean_s"] = sumOver(events, func(e event) float64 { return e.latencyS }) / float64(len(events))
	byLatency := slices.SortedFunc(slices.Values(events), func(a, b event) int { return cmp.Compare(a.latencyS, b.latencyS) })
	for _, percent := range []int{50, 90, 99} {
		figures[fmt.Sprintf("e2e_p%d_s", percent)] = byLatency[(percent*len(events)+99)/100-1].latencyS
	}
	return figures
}

// randomScrapes come at uneven times, with some outages. A server that restarts forgets all before.
func randomScrapes(random *rand.Rand, worker string, events []event, restartS float64) (records string) {
	for at := random.Float64(); at < trafficS+10; at += 0.5 + random.Float64() {
		if random.IntN(25) == 0 {
			at += 8 * random.Float64()
		}
		since := 0.0
		if at > restartS {
			since = restartS
		}
		records += scrape(at, worker, trafficBody(eventsBetween(events, since, at)))
	}
	return records
}

func TestTheTruthLiesBetweenLowAndHigh(t *testing.T) {
	t.Parallel()
	checked := map[string]int{}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 13))

		traffic, fs := map[string][]event{}, files{}
		for i, worker := range []string{"agg-0", "agg-1"} {
			restartS := math.Inf(1)
			if seed%4 == 3 {
				restartS = trafficS * (0.5 + random.Float64()/2)
			}
			traffic[worker] = randomTraffic(random)
			traffic[""] = append(traffic[""], traffic[worker]...)
			fs[fmt.Sprintf("raw_prometheus.%d.jsonl", i+2)] = randomScrapes(random, worker, traffic[worker], restartS)
		}

		dir := fs.write(t)
		windows := map[int64]powerkit.Window{}
		for concurrency := int64(1); concurrency <= 25; concurrency++ {
			from := math.Round(100*trafficS*random.Float64()) / 100
			windows[concurrency] = powerkit.Window{Concurrency: int(concurrency), From: from, To: from + float64(1+random.IntN(200))/10}
			windows[concurrency].Write(t, dir)
		}
		truth := func(worker string, in schema.InWindow) map[string]float64 {
			w := windows[*in.Concurrency]
			return trueFigures(eventsBetween(traffic[worker], w.From, w.To))
		}

		p := process(t, dir)
		for _, row := range testkit.Rows[schema.FigureRow](t, p.out, "figures.parquet") {
			if want, known := truth(*cmp.Or(row.Worker, new("")), row.InWindow)[row.Figure]; known {
				requireWithin(t, want, row.Value, row.Low, row.High, fmt.Sprint("seed ", seed, " ", testkit.JSON(t, row)))
				checked[row.Figure] += countIf(row.Low != nil && row.High != nil)
			}
		}
		for _, row := range testkit.Rows[schema.StatsRow](t, p.out, "stats.parquet") {
			if row.Metric == tokensTotal {
				want := truth(row.Worker, row.InWindow)["output_tokens"]
				requireWithin(t, want, row.Increase, row.IncreaseLow, row.IncreaseHigh, fmt.Sprint("seed ", seed, " ", testkit.JSON(t, row)))
				checked["stats"] += countIf(row.IncreaseHigh != nil)
			}
		}
	}

	assert.Len(t, checked, 11)
	for name, count := range checked {
		assert.Greater(t, count, 100, "%s must mostly have both bounds", name)
	}
}

func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// requireWithin holds both the truth and the value within those bounds that there are.
func requireWithin(t *testing.T, truth float64, value, low, high *float64, what string) {
	const rounding = 1e-9
	for _, number := range []float64{truth, maybe.Of(value)} {
		require.False(t, number < maybe.Of(low)-rounding || number > maybe.Of(high)+rounding, "%v is outside the bounds of %s", number, what)
	}
}
