package processor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func batchFinding(t *testing.T, body func(int) string) string {
	return onServers(t, bodies{"agg-0": body}, aMinute().concurrency(64)).message("batch_limit")
}

func kvFullOnceIn(scrapes int) func(int) string {
	return gauge(vllmKV, append(slices.Repeat([]float64{0.3}, scrapes-1), 0.95)...)
}

// engineAt is one of the engines of a data-parallel vLLM.
func engineAt(n int, running, waiting, kvUsage float64) func(int) string {
	labels := fmt.Sprintf(`{engine="%d"}`, n)
	return both(gauge(vllmRunning+labels, running), gauge(vllmWaiting+labels, waiting), gauge(vllmKV+labels, kvUsage))
}

func TestABatchLimitGivesItsCeilingAndTheEnginesOption(t *testing.T) {
	t.Parallel()
	const orKV = " if that is 24, else more memory for the KV cache, whose use it did not report"
	for option, names := range map[string][2]string{
		"--max-num-seqs" + orKV:         {vllmRunning, vllmWaiting},
		"--max-running-requests" + orKV: {"sglang:num_running_reqs", "sglang:num_queue_reqs"},
		"--max_batch_size" + orKV:       {"trtllm_num_requests_running", "trtllm_num_requests_waiting"},
		"--parallel":                    {"llamacpp:requests_processing", "llamacpp:requests_deferred"},
	} {
		// Little's law: 23 running and 40 waiting, at 10 requests a second.
		assert.Equal(t, "In c=64, the limit is the batch: agg-0 ran exactly 24 requests, and never more, in 40 of the 60 scrapes with a queue, "+
			"while 40 more waited. On average a request spent 4 s in the queue and 2.3 s running. Try a higher "+option+", or more workers.",
			batchFinding(t, both(gauge(names[0], 24, 24, 21), gauge(names[1], 40))))
	}
}

func TestWhatIsNoBatchLimit(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	queue := gauge(vllmWaiting, 30)

	for name, body := range map[string]func(int) string{
		"nothing waits":              vllmAt(32, 0, 0.3),
		"nothing runs":               vllmAt(0, 32, 0),
		"the queue is seldom there":  both(gauge(vllmRunning, 32), gauge(vllmWaiting, 9, 0, 0, 0, 0, 0)),
		"it waits below the ceiling": both(gauge(vllmRunning, 32, 20), gauge(vllmWaiting, 0, 12)),
		"the KV cache is full":       vllmAt(32, 30, 0.9),
		"it is full now and then":    both(gauge(vllmRunning, 32), queue, kvFullOnceIn(15)),
		"no further request fits":    vllmAt(4, 30, 0.82),
		"no gauge of the queue":      gauge(vllmRunning, 32),
		"no gauge of the batch":      queue,

		"the count swings":          both(queue, changing(vllmRunning, func(s float64) float64 { return math.Round(24 + 8*math.Sin(s)) })),
		"it wanders around a mean":  both(queue, changing(vllmRunning, func(float64) float64 { return math.Round(200 + 3*random.NormFloat64()) })),
		"a few wait for their step": both(gauge(vllmRunning, 255, 253, 251), gauge(vllmWaiting, 1, 3, 5)),

		"a frontend's requests": both(gauge("dynamo_frontend_active_requests", 64), gauge("dynamo_frontend_router_queue_pending_requests", 30)),
		"one rank of several": both(gauge("trtllm_num_requests_running", 8), gauge("trtllm_num_requests_waiting", 8),
			gauge(`trtllm_kv_cache_utilization{dp_rank="0"}`, 0.1), gauge(`trtllm_kv_cache_utilization{dp_rank="1"}`, 0.1)),
	} {
		assert.Empty(t, batchFinding(t, body), name)
	}
}

func TestABatchLimitAtItsThresholds(t *testing.T) {
	t.Parallel()
	queue := gauge(vllmWaiting, 30)
	for name, body := range map[string]func(int) string{
		"a queue in a fifth of the scrapes": both(gauge(vllmRunning, 32), gauge(vllmWaiting, 9, 0, 0, 0, 0)),
		"at the ceiling in two fifths":      both(queue, gauge(vllmRunning, 32, 32, 5, 9, 20)),
		"a large batch, in which some end":  both(queue, gauge(vllmRunning, 256, 255, 254, 253, 254, 252, 255, 251, 254, 253)),
		"the KV cache is nearly full":       vllmAt(32, 30, 0.89),
		"the cache is full for a moment":    both(gauge(vllmRunning, 32), queue, kvFullOnceIn(20)),
		"one more request fits":             vllmAt(4, 30, 0.8),
	} {
		assert.NotEmpty(t, batchFinding(t, body), name)
	}

	busy := bodies{"agg-0": vllmAt(8, 8, 0.1)}
	assert.NotEmpty(t, onServers(t, busy, between(0.5, 3.5).concurrency(16)).message("batch_limit"), "three scrapes")
	assert.Empty(t, onServers(t, busy, between(0.5, 2.5).concurrency(16)).message("batch_limit"), "two scrapes")
}

func TestAQueueTooBriefForABatchLimitStillNamesTheOption(t *testing.T) {
	t.Parallel()
	advice := func(body func(int) string) string {
		return onServers(t, bodies{"agg-0": body}, between(0.5, 2.5).concurrency(16)).Limits[0].Message
	}

	assert.Contains(t, advice(vllmAt(8, 8, 0.1)), "Try a higher --max-num-seqs if that is 8, or a longer window: "+
		"just that many ran whenever there was a queue, but that was in only 2 scrapes.")
	assert.Contains(t, advice(both(gauge(vllmRunning, 8, 5), gauge(vllmWaiting, 8))), "Try more workers or, if the prompts are long")
}

func TestEachEngineOfAWorkerHasACeilingOfItsOwn(t *testing.T) {
	t.Parallel()
	ofEngine := func(n int, kvUsage float64, running ...float64) func(int) string {
		labels := fmt.Sprintf(`{engine="%d"}`, n)
		return both(gauge(vllmRunning+labels, running...), gauge(vllmWaiting+labels, 5), gauge(vllmKV+labels, kvUsage))
	}
	message := batchFinding(t, both(ofEngine(0, 0.2, 3, 9, 5, 7), ofEngine(1, 0.4, 16), ofEngine(2, 0.3, 16, 12)))
	assert.Contains(t, message, "one of the 3 engines of agg-0 ran exactly 16 requests")
	assert.Contains(t, message, "at most 40% full")
	assert.NotContains(t, message, "evenly")

	message = batchFinding(t, both(engineAt(0, 0, 0, 0.1), engineAt(1, 16, 20, 0.4), engineAt(2, 7, 1, 0.2)))
	assert.Contains(t, message, "Try spreading the requests evenly over its engines, of which 2 never ran half as many")

	message = batchFinding(t, both(engineAt(0, 0, 20, 0.1), engineAt(1, 16, 20, 0.4)))
	assert.Contains(t, message, "ran exactly 16 requests", "an engine that runs nothing does not hide it")
	assert.NotContains(t, message, "evenly", "the other has as long a queue")

	ofRank := func(rank int) func(int) string {
		labels := fmt.Sprintf(`{tp_rank="%d"}`, rank)
		return both(gauge("sglang:num_running_reqs"+labels, 48), gauge("sglang:num_queue_reqs"+labels, 16))
	}
	assert.Contains(t, batchFinding(t, both(ofRank(0), ofRank(1))), ": agg-0 ran exactly 48 requests", "parallel ranks repeat the same requests")
}

func TestACeilingThatWasPassedElsewhereIsNotBlamedOnTheOption(t *testing.T) {
	t.Parallel()
	running := both(gauge(vllmKV, 0.3), changing(vllmRunning, func(s float64) float64 { return map[bool]float64{true: 12, false: 32}[s < 62] }))
	results := []result{aMinute().concurrency(64), between(65.5, 125.5).completing(600).concurrency(128)}

	p := onServers(t, bodies{"agg-0": both(running, gauge(vllmWaiting, 50))}, results...)
	assert.Contains(t, p.Limits[0].Message, "Try a higher --max-num-batched-tokens, or more workers; it ran 32 in another window")
	assert.Contains(t, p.Limits[1].Message, "Try a higher --max-num-seqs, or")

	restarted := changing("vllm:generation_tokens_total", func(s float64) float64 { return 500 * math.Mod(s, 63) })
	p = onServers(t, bodies{"agg-0": both(running, gauge(vllmWaiting, 50), restarted)}, results...)
	assert.Contains(t, p.Limits[0].Message, "Try a higher --max-num-seqs, or", "it was another server then")
}

func TestLongPromptsMaySetTheCeiling(t *testing.T) {
	t.Parallel()
	body := both(vllmAt(4, 60, 0.2), tookS("vllm:request_prefill_time_seconds", 0.3), tookS("vllm:request_decode_time_seconds", 0.1))
	assert.Contains(t, batchFinding(t, body), "Try a higher --max-num-seqs if that is 4, else a higher --max-num-batched-tokens")

	// 32 requests make 32 tokens in a step, and with 31 input tokens for each of those it has 1024.
	withInput := func(tokensPerS int) string {
		return batchFinding(t, both(vllmAt(32, 32, 0.2), makingTokens(500), server(fmt.Sprint("vllm:prompt_tokens_total +", tokensPerS))))
	}
	assert.Contains(t, withInput(31*500), "if that is 32, else a higher --max-num-batched-tokens")
	assert.Contains(t, withInput(30*500), "Try a higher --max-num-seqs, or more workers.")
}

func TestACeilingInAFullCacheNamesBothOptions(t *testing.T) {
	t.Parallel()
	message := onServers(t, bodies{"agg-0": vllmAt(128, 128, 0.91)}, aMinute().concurrency(256)).Limits[0].Message
	assert.Regexp(t, "a higher --gpu-memory-utilization.* kept to 128 running requests, so if that is its --max-num-seqs", message)
}

func TestWorkersWithOtherCeilingsAreToldApart(t *testing.T) {
	t.Parallel()
	servers := bodies{"agg-0": vllmAt(10, 5, 0.1), "agg-1": vllmAt(8, 20, 0.1), "agg-2": vllmAt(8, 9, 0.1)}
	assert.Regexp(t, `agg-1 ran exactly 8 .*; likewise agg-0 \(at 10\) and agg-2\.`, onServers(t, servers, aMinute().concurrency(64)).Limits[0].Message)
}

func TestAServerThatIsCalledAFrontendHasABatchToo(t *testing.T) {
	t.Parallel()
	p := onServers(t, bodies{"frontend-0": vllmAt(32, 32, 0.3)}, aMinute().concurrency(64))
	assert.Equal(t, "batch frontend-0", p.leads())
}

func TestLabelsThatChangeInEveryScrapeGiveNoBatch(t *testing.T) {
	t.Parallel()
	churning := func(second int) (body string) {
		for n := range 5 {
			body += fmt.Sprintf("%s{id=\"%d-%d\"} 8\n%s{id=\"%[2]d-%[3]d\"} 8\n", vllmRunning, second, n, vllmWaiting)
		}
		return body
	}
	assert.Empty(t, batchFinding(t, churning))
}
