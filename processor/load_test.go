package processor

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAClientThatLeavesTheServersEmptyIsTheLimit(t *testing.T) {
	t.Parallel()
	p := onServers(t, bodies{"agg-0": vllmAt(31, 0, 0.1)}, aMinute().concurrency(64))
	assert.Equal(t, "client", p.leads())
	assert.Contains(t, p.message("client_bound"), "held only 31.0 of the 64 requests that the client may have in flight")

	p = onServers(t, bodies{"agg-0": vllmAt(10, 0, 0.1)}, aMinute().completing(10).concurrency(64))
	assert.Contains(t, p.message("client_bound"), "Try more requests: the client sent only 10.")
}

func TestWhatIsNotClientBound(t *testing.T) {
	t.Parallel()
	few := bodies{"agg-0": vllmAt(8, 0, 0.1)}
	assert.Empty(t, onServers(t, few, aMinute().concurrency(64).rate(10)).message("client_bound"), "a rate")
	assert.Empty(t, onServers(t, few, aMinute()).message("client_bound"), "no concurrency")

	stragglers := changing(vllmRunning, func(s float64) float64 { return map[bool]float64{true: 64, false: 2}[s < 15] })
	for name, servers := range map[string]bodies{
		"half is held":                  {"agg-0": vllmAt(32, 0, 0.1)},
		"the workers add up":            {"agg-0": vllmAt(20, 0, 0.1), "agg-1": vllmAt(20, 0, 0.1)},
		"prefill holds the rest":        {"prefill-0": vllmAt(30, 0, 0.1), "decode-0": vllmAt(8, 0, 0.1)},
		"the frontend holds the rest":   {"frontend-0": gauge("dynamo_frontend_active_requests", 60), "agg-0": vllmAt(8, 0, 0.1)},
		"a transfer queue holds some":   {"decode-0": sglangAt(8, 0, 0.1, "sglang:num_decode_transfer_queue_reqs 4")},
		"requests wait":                 {"agg-0": vllmAt(8, 1, 0.1)},
		"no gauge of the queue":         {"agg-0": gauge(vllmRunning, 8)},
		"one worker has no gauges":      {"agg-0": vllmAt(8, 0, 0.1), "agg-1": server("vllm:num_preemptions_total +0")},
		"the gauges never move":         {"agg-0": vllmAt(0, 0, 0)},
		"the gauges miss the load":      {"agg-0": both(gauge(vllmRunning, 0.01), gauge(vllmWaiting, 0))},
		"it served a quarter of them":   {"agg-0": both(vllmAt(8, 0, 0.1), server("vllm:request_success_total +2.5"))},
		"requests last a single step":   {"agg-0": both(vllmAt(1, 0, 0), tookS("vllm:request_prefill_time_seconds", 6))},
		"it waits for its last replies": {"agg-0": both(stragglers, gauge(vllmWaiting, 0))},
	} {
		assert.Empty(t, onServers(t, servers, aMinute().concurrency(64)).message("client_bound"), name)
	}
}

// queueing is a server with 32 places, and a queue for each second.
func queueing(waiting func(second float64) float64) bodies {
	return bodies{"agg-0": both(gauge(vllmRunning, 32), changing(vllmWaiting, waiting))}
}

func TestARateIsNotSustainedIfABacklogGrows(t *testing.T) {
	t.Parallel()
	// 600 requests arrive in 30 s, and 10 a second are served. The means of the thirds are those at 5 s and 25 s.
	overloaded := queueing(func(s float64) float64 { return max(0, 300-10*math.Abs(s-30.5)) })
	assert.Contains(t, onServers(t, overloaded, aMinute().rate(20)).message("rate_not_sustained"),
		"20 requests a second were offered and 10 served: the queue grew from 54 to 246 requests")

	slightly := queueing(func(s float64) float64 { return s })
	assert.Contains(t, onServers(t, slightly, aMinute().rate(10.5).completing(570)).message("rate_not_sustained"), "the queue grew")

	atOnce := queueing(func(s float64) float64 { return max(0, 570-10*s) })
	assert.Contains(t, onServers(t, atOnce, aMinute().rate(1000)).message("rate_not_sustained"), "requests waited")

	inLargeBatch := bodies{"agg-0": both(changing(vllmRunning, func(s float64) float64 { return 10 + 2*s }), gauge(vllmWaiting, 0))}
	assert.Contains(t, onServers(t, inLargeBatch, aMinute().rate(10)).message("rate_not_sustained"), "the requests in the servers grew")

	capped := onServers(t, bodies{"agg-0": vllmAt(16, 0, 0.1)}, aMinute().rate(20).concurrency(16))
	assert.Contains(t, capped.message("rate_not_sustained"), "the client held the rest back at its concurrency of 16")
	assert.Contains(t, capped.message("rate_not_sustained"), "try a higher concurrency")
}

func TestWhatIsASustainedRate(t *testing.T) {
	t.Parallel()
	burstAt := func(second float64) bodies {
		return queueing(func(s float64) float64 { return max(0, 40-8*math.Abs(s-second)) })
	}
	// 600 requests arrive in 30 s, and each runs for 30 s.
	tail := changing(vllmRunning, func(s float64) float64 { return max(0, 600-20*math.Abs(s-30.5)) })
	// The last third has 27 more than 100. That is over the root of the 600 requests, and under three roots of 100.
	swing := changing(vllmRunning, func(s float64) float64 { return []float64{90, 100, 127}[min(int(s)/20, 2)] })

	for name, p := range map[string]processed{
		"a burst that drains":     onServers(t, burstAt(30), aMinute().rate(10.5)),
		"a burst at the end":      onServers(t, burstAt(52), aMinute().rate(10.5)),
		"a swing of the requests": onServers(t, bodies{"agg-0": both(swing, gauge(vllmWaiting, 0))}, aMinute().rate(10)),
		"a steady short queue":    onServers(t, queueing(func(float64) float64 { return 3 }), aMinute().rate(10.5)),
		"the tail of a short run": onServers(t, bodies{"agg-0": both(tail, gauge(vllmWaiting, 0))}, aMinute().rate(20)),
		"no gauge of the queue":   onServers(t, bodies{"agg-0": gauge(vllmRunning, 32)}, aMinute().rate(20)),
		"no server":               withResults(t, files{}, aMinute().rate(20)),
		"no rate":                 onServers(t, queueing(func(s float64) float64 { return 10 * s }), aMinute().concurrency(1000)),
	} {
		assert.Empty(t, p.message("rate_not_sustained"), name)
	}
}

// sweepOf processes windows of 10 s, each given by its concurrency and its output tokens a second.
func sweepOf(t *testing.T, points ...[2]int) processed {
	var results []result
	for i, point := range points {
		results = append(results, between(float64(20*i), float64(20*i+10)).completing(point[1]/5).concurrency(point[0]))
	}
	return withResults(t, files{}, results...)
}

func TestASweepIsStillScalingIfItsLastStepGivesClearlyMore(t *testing.T) {
	t.Parallel()
	p := sweepOf(t, [2]int{4, 1000}, [2]int{16, 2000}, [2]int{8, 1800})
	assert.Equal(t, []string{"still_scaling"}, p.found())
	assert.Equal(t, "At concurrency 16, output throughput is still growing: 2000 tokens/s is 11% more than at concurrency 8, "+
		"so the sweep has not found the plateau; try a higher load.", p.Findings[0].Message)

	for name, c := range map[string]struct {
		points [][2]int
		want   []string
	}{
		"9% more":                   {[][2]int{{4, 1000}, {8, 1090}}, []string{"throughput_plateau"}},
		"a dip and a recovery":      {[][2]int{{4, 1000}, {8, 500}, {16, 1000}}, []string{"throughput_plateau"}},
		"a small step, in full":     {[][2]int{{60, 1000}, {64, 1065}}, []string{"still_scaling"}},
		"a small step, in noise":    {[][2]int{{60, 1000}, {64, 1030}}, nil},
		"one load":                  {[][2]int{{4, 1000}, {4, 2000}}, nil},
		"repeats that overlap":      {[][2]int{{4, 1000}, {4, 1500}, {8, 1400}, {8, 1800}}, nil},
		"repeats that do not touch": {[][2]int{{4, 1000}, {4, 1300}, {8, 1400}, {8, 1800}}, []string{"still_scaling"}},
	} {
		assert.Equal(t, c.want, sweepOf(t, c.points...).found(), name)
	}
}

// twoLoads has 200 tokens a second at concurrency 8 in its first minute, and 500 at 64 in its second.
func twoLoads(t *testing.T, body func(int) string) processed {
	return onServers(t, bodies{"agg-0": body}, aMinute().completing(240).concurrency(8), between(65.5, 125.5).completing(600).concurrency(64))
}

func TestAHigherLoadIsNotAdvisedPastALimit(t *testing.T) {
	t.Parallel()
	assert.Contains(t, twoLoads(t, vllmAt(60, 0, 0.3)).message("still_scaling"), "try a higher load")
	for name, body := range map[string]func(int) string{"the cache": wandering(45, 0.97), "the client": vllmAt(8, 0, 0.1)} {
		assert.Contains(t, twoLoads(t, body).message("still_scaling"), "lift the limit before you go higher", name)
	}
}

func TestAnIdleWorkerWithoutAQueueHoldsNoRequestsUp(t *testing.T) {
	t.Parallel()
	tokens := changing("vllm:generation_tokens_total", func(s float64) float64 { return 200*min(s, 63) + 500*max(s-63, 0) })
	servers := bodies{"agg-0": both(vllmAt(60, 0, 0.1), tokens), "agg-1": both(vllmAt(0, 0, 0), makingTokens(0))}
	p := onServers(t, servers, aMinute().completing(240).concurrency(8), between(65.5, 125.5).completing(600).concurrency(64))

	assert.Contains(t, p.leads(), "worker")
	assert.Contains(t, p.message("still_scaling"), "try a higher load")
}

func TestASweepSaysWhenOthersTrafficMayBeTheCause(t *testing.T) {
	t.Parallel()
	plateau := func(excess float64) string {
		tokens := changing("vllm:generation_tokens_total", func(s float64) float64 { return 500*s + 500*excess*max(s-63, 0) })
		first, second := aMinute().completing(600), between(65.5, 125.5).completing(600)
		return onServers(t, bodies{"agg-0": tokens}, first.concurrency(32), second.concurrency(64)).message("throughput_plateau")
	}
	assert.Contains(t, plateau(0.08), "(+0.0%), at concurrency 64.")
	assert.Contains(t, plateau(0.12), "(+0.0%), at concurrency 64; but someone else's traffic at concurrency 64 may be the cause.")

	scaling := twoLoads(t, makingTokens(500)).message("still_scaling")
	assert.Contains(t, scaling, "; but someone else's traffic at concurrency 8 may be the cause.")
}

func TestFewRequests(t *testing.T) {
	t.Parallel()
	withP99 := result{"p99_ttft_ms": 300, "median_ttft_ms": 100}
	for _, c := range []struct {
		result result
		want   string
	}{
		{aMinute().completing(255).concurrency(64), "255 requests, too few for a steady load of 64 at a time: try at least 256."},
		{aMinute().completing(256).concurrency(64), ""},
		{aMinute().completing(100).concurrency(64).rate(2), ""},
		{aMinute().completing(99).concurrency(4).with(withP99), "99 requests, too few for a 99th percentile: try at least 100."},
		{aMinute().completing(100).concurrency(4).with(withP99), ""},
		{aMinute().completing(99).concurrency(4), ""},
		{aMinute().completing(8).concurrency(64).with(withP99), "and a 99th percentile: try at least 256."},
		{aMinute().completing(1).with(result{"median_ttft_ms": 100}), "1 request, too few for a median"},
		{aMinute().completing(8).concurrency(64).with(result{"failed": 8}), ""},
	} {
		p := withResults(t, files{}, c.result)
		assert.Equal(t, c.want != "", p.message("few_requests") != "", c.result)
		assert.Contains(t, p.message("few_requests"), c.want)
	}

	p := withResults(t, files{}, aMinute().completing(8).concurrency(64).with(withP99))
	assert.Equal(t, "measured", p.figuresOf(p.Windows[0])["client_ttft_p99_s"].Grade)
	assert.Empty(t, p.Warnings)
}
