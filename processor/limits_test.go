package processor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func sglangAt(running, waiting, kvUsage float64, more ...string) func(int) string {
	levels := both(gauge("sglang:num_running_reqs", running), gauge("sglang:num_queue_reqs", waiting), gauge("sglang:token_usage", kvUsage))
	return both(levels, server(more...))
}

// wandering is a vLLM with a queue, whose batch keeps to no ceiling.
func wandering(waiting, kvUsage float64) func(int) string {
	return both(gauge(vllmRunning, 10, 14, 12, 20, 16, 18), gauge(vllmWaiting, waiting), gauge(vllmKV, kvUsage))
}

func makingTokens(tokensPerS int) func(int) string {
	return server(fmt.Sprint("vllm:generation_tokens_total +", tokensPerS))
}

func TestTheLimitIsWhereMostRequestsAreHeldUp(t *testing.T) {
	t.Parallel()
	stalling := func(active float64) func(int) string {
		return both(gauge("dynamo_frontend_active_requests", active), server("dynamo_frontend_event_loop_stall_total +1"))
	}
	routerQueue := both(gauge("dynamo_frontend_active_requests", 64), gauge("dynamo_frontend_router_queue_pending_requests", 44))
	inTransferQueue := func(requests int) string { return fmt.Sprint("sglang:num_decode_transfer_queue_reqs ", requests) }
	idle := both(vllmAt(0, 0, 0), makingTokens(0))
	nixl := func(seconds float64) func(int) string {
		return both(tookS("vllm:request_queue_time_seconds", 2), tookS("vllm:nixl_xfer_time_seconds", seconds))
	}

	for _, c := range []struct {
		name, want string
		servers    bodies
	}{
		{"more wait for prefill", "prefill prefill-0", bodies{"prefill-0": vllmAt(2, 40, 0.1), "decode-0": vllmAt(16, 6, 0.3)}},
		{"more wait for decode", "batch decode-0", bodies{"prefill-0": vllmAt(2, 6, 0.1), "decode-0": vllmAt(16, 40, 0.3)}},
		{"the queues of a role add up", "batch decode-1 decode-0",
			bodies{"prefill-0": vllmAt(2, 20, 0.1), "decode-0": vllmAt(8, 10, 0.3), "decode-1": vllmAt(8, 16, 0.3)}},

		{"a full cache with preemptions", "kv_cache agg-0", bodies{"agg-0": both(vllmAt(32, 32, 0.99), server("vllm:num_preemptions_total +1"))}},
		{"a full cache that admits no more", "kv_cache agg-0", bodies{"agg-0": sglangAt(32, 32, 0.95)}},
		{"a cache too full for one more", "kv_cache agg-0", bodies{"agg-0": vllmAt(4, 60, 0.85)}},
		{"a short queue before a full cache", "kv_cache agg-0", bodies{"agg-0": sglangAt(58, 6, 0.95)}},
		{"a moment's preemption in a full batch", "batch agg-0", bodies{"agg-0": both(gauge(vllmRunning, 32), gauge(vllmWaiting, 32),
			kvFullOnceIn(60), server("vllm:num_preemptions_total +0.02"))}},
		{"half are preempted between scrapes", "kv_cache agg-0", bodies{"agg-0": both(gauge(vllmRunning, 32), gauge(vllmWaiting, 32),
			kvFullOnceIn(60), server("vllm:num_preemptions_total +5"))}},
		{"the engine with the queue has a full cache", "kv_cache agg-0", bodies{"agg-0": both(engineAt(0, 16, 2, 0.3), engineAt(1, 6, 40, 0.97))}},
		{"a full cache that holds nobody up", "-", bodies{"agg-0": vllmAt(64, 0, 0.95)}},

		{"transfers take most of the wait", "transfer decode-0", bodies{"decode-0": both(vllmAt(4, 60, 0.1), nixl(1.5))}},
		{"transfers take little of it", "batch decode-0", bodies{"decode-0": both(vllmAt(4, 60, 0.1), nixl(0.5))}},
		{"transfer queues", "transfer decode-0", bodies{"prefill-0": sglangAt(2, 0, 0.1), "decode-0": sglangAt(14, 0, 0.2, inTransferQueue(50))}},
		{"transfer queues that prefill fills", "prefill prefill-0",
			bodies{"prefill-0": sglangAt(2, 45, 0.1), "decode-0": sglangAt(14, 0, 0.2, inTransferQueue(50))}},
		{"transfer queues before a full cache", "kv_cache decode-0",
			bodies{"prefill-0": sglangAt(2, 0, 0.1), "decode-0": sglangAt(14, 0, 0.97, inTransferQueue(50))}},
		{"transfer queues before a full batch", "batch decode-0", bodies{
			"prefill-0": sglangAt(0, 0, 0.1, "sglang:num_prefill_bootstrap_queue_reqs 33"),
			"decode-0":  sglangAt(32, 0, 0.3, "sglang:num_decode_prealloc_queue_reqs 32", inTransferQueue(0)),
		}},
		{"slow transfers take the places", "transfer decode-0 prefill-0", bodies{
			"prefill-0": sglangAt(1, 0, 0.1, "sglang:num_prefill_bootstrap_queue_reqs 32", "sglang:num_prefill_inflight_queue_reqs 28"),
			"decode-0":  sglangAt(3, 0, 0.2, "sglang:num_decode_prealloc_queue_reqs 32", inTransferQueue(29)),
		}},
		{"a slow prefill takes the places", "prefill prefill-0", bodies{
			"prefill-0": sglangAt(1, 20, 0.1, "sglang:num_prefill_bootstrap_queue_reqs 32"),
			"decode-0":  sglangAt(11, 0, 0.2, "sglang:num_decode_prealloc_queue_reqs 32", inTransferQueue(21)),
		}},
		{"a transfer in a thousand fails", "-", bodies{"decode-0": both(vllmAt(60, 0, 0.1), server("vllm:nixl_num_failed_transfers_total +0.01"))}},

		{"a frontend holds most requests", "frontend frontend-0", bodies{"frontend-0": stalling(64), "agg-0": vllmAt(8, 6, 0.3)}},
		{"it stalls, and the workers hold them", "batch agg-0", bodies{"frontend-0": stalling(64), "agg-0": vllmAt(8, 54, 0.3)}},
		{"it stalls, and holds nobody up", "-", bodies{"frontend-0": stalling(64), "agg-0": vllmAt(64, 0, 0.3)}},
		{"a router waits for full workers", "batch agg-0", bodies{"frontend-0": routerQueue, "agg-0": vllmAt(16, 4, 0.3)}},
		{"a router holds back alone", "frontend frontend-0", bodies{"frontend-0": routerQueue, "agg-0": vllmAt(20, 0, 0.3)}},

		{"an idle worker beside a full one", "worker agg-1",
			bodies{"agg-0": both(vllmAt(32, 32, 0.3), makingTokens(500)), "agg-1": idle}},
		{"most workers are idle", "worker agg-1 agg-2 agg-3", bodies{
			"agg-0": both(vllmAt(32, 32, 0.3), makingTokens(500)), "agg-1": idle, "agg-2": idle, "agg-3": idle,
		}},
		{"a slow worker gets an equal share", "worker agg-1",
			bodies{"agg-0": both(vllmAt(16, 0, 0.3), makingTokens(250)), "agg-1": both(vllmAt(28, 20, 0.3), makingTokens(250))}},
		{"a worker is slower since it gets more", "batch agg-1",
			bodies{"agg-0": both(vllmAt(12, 0, 0.3), makingTokens(225)), "agg-1": both(vllmAt(28, 20, 0.3), makingTokens(275))}},
		{"a slow worker fills its batch", "worker agg-1",
			bodies{"agg-0": both(vllmAt(16, 0, 0.3), makingTokens(400)), "agg-1": both(vllmAt(16, 32, 0.3), makingTokens(100))}},
		{"a small batch makes a worker lag", "batch agg-1",
			bodies{"agg-0": both(vllmAt(32, 0, 0.3), makingTokens(400)), "agg-1": both(vllmAt(8, 24, 0.3), makingTokens(100))}},
		{"an idle prefill worker that nobody misses", "-", bodies{
			"prefill-0": both(vllmAt(1, 0, 0), server("vllm:prompt_tokens_total +1000")),
			"prefill-1": both(vllmAt(0, 0, 0), server("vllm:prompt_tokens_total +0")),
			"decode-0":  vllmAt(60, 0, 0.3),
		}},
	} {
		assert.Equal(t, c.want, onServers(t, c.servers, aMinute().concurrency(64)).leads(), c.name)
	}
}

func TestAQueueThatNothingExplainsTellsOfATightCache(t *testing.T) {
	t.Parallel()
	sentence := func(kvUsage float64) string {
		return onServers(t, bodies{"agg-0": wandering(45, kvUsage)}, aMinute().concurrency(64)).Limits[0].Message
	}
	assert.Contains(t, sentence(0.78), "the metrics do not show why: 45.0 requests were waiting at agg-0 on average, "+
		"while 15.0 were running and its KV cache was on average 78% full.")
	assert.NotContains(t, sentence(0.3), "KV cache")
}

func TestASlowedGPUIsALimitFromHalfItsReadings(t *testing.T) {
	t.Parallel()
	const powerCap, heat = 0x4, 0x40
	slowed := func(server func(int) string, reasons ...float64) processed {
		fs := raw(every(130, bodies{"agg-0": server})).withGPU(t, "agg-0", 130, nil)
		fs["raw_dcgm.jsonl"] = every(130, bodies{"gpu-n": gauge(`DCGM_FI_DEV_CLOCKS_EVENT_REASONS{gpu="0",UUID="GPU-0"}`, reasons...)})
		return withResults(t, fs, aMinute().concurrency(64))
	}

	assert.Equal(t, "power_cap agg-0", slowed(vllmAt(64, 0, 0.3), powerCap, 0).leads())
	assert.Equal(t, "-", slowed(vllmAt(64, 0, 0.3), powerCap, 0, 0).leads())
	assert.Equal(t, "batch agg-0", slowed(vllmAt(32, 32, 0.3), powerCap).leads())
	assert.Equal(t, "client", slowed(vllmAt(4, 0, 0.1), powerCap).leads())

	hot := slowed(vllmAt(64, 0, 0.3), heat)
	assert.Equal(t, "worker agg-0", hot.leads())
	assert.NotContains(t, hot.Limits[0].Message, "power cap")
	assert.Equal(t, "worker agg-0", slowed(vllmAt(64, 0, 0.3), heat, heat, powerCap).leads())
}

func TestASlowedPrefillWorkerIsALimitIfPrefillTakesTime(t *testing.T) {
	t.Parallel()
	leads := func(atPrefill float64) string {
		fs := raw(every(130, bodies{"prefill-0": vllmAt(atPrefill, 0, 0.1), "decode-0": vllmAt(48, 0, 0.3)})).withGPU(t, "prefill-0", 130, nil)
		fs["raw_dcgm.jsonl"] = every(130, bodies{"gpu-n": gauge(`DCGM_FI_DEV_CLOCKS_EVENT_REASONS{gpu="0",UUID="GPU-0"}`, 0x4)})
		return withResults(t, fs, aMinute().concurrency(64)).leads()
	}
	assert.Equal(t, "power_cap prefill-0", leads(13))
	assert.Equal(t, "-", leads(11))
}

func TestAWorkerThatChanceMayHaveLeftWithLessIsNoLimit(t *testing.T) {
	t.Parallel()
	// One has 3/4 of a fair share. Of 100 requests each it lacks 25, and three roots are 30; of 200 it lacks 50, and they are 42.
	servers := bodies{"agg-0": both(vllmAt(40, 0, 0.3), makingTokens(250)), "agg-1": both(vllmAt(24, 0, 0.3), makingTokens(150))}
	assert.Equal(t, "-", onServers(t, servers, aMinute().completing(200).concurrency(64)).leads())
	assert.Equal(t, "worker agg-1", onServers(t, servers, aMinute().completing(400).concurrency(64)).leads())
}

func TestWithoutEvidenceNoLimitIsNamed(t *testing.T) {
	t.Parallel()
	outage := func(second int) string {
		return map[bool]string{true: vllmAt(32, 32, 0.3)(second)}[second < 20 || second > 30]
	}
	load := aMinute().concurrency(64)

	for want, p := range map[string]processed{
		"the metrics show no limit: on average 60.0 requests were running and 0.0 waiting, and the KV cache was at most 30% full. " +
			"On average a request spent 6 s running.": onServers(t, bodies{"agg-0": vllmAt(60, 0, 0.3)}, load),

		"requests wait, and the metrics do not show why: 45.0 requests were waiting at agg-0 on average, while 15.0 were running. " +
			"On average a request spent 4.5 s in the queue and 1.5 s running. " +
			"Try more workers or, if the prompts are long, a higher --max-num-batched-tokens.": onServers(t, bodies{"agg-0": wandering(45, 0.3)}, load),

		"no limit can be named, since the servers do not report how many requests run and wait.": onServers(t, bodies{"agg-0": gauge(vllmRunning, 3)}, load),
		"no limit can be named, since the servers' metrics are not valid.":                       onServers(t, bodies{"agg-0": outage}, load),
		"no limit can be named, since no server was scraped.":                                    withResults(t, files{}, load),
		"no limit can be named, since only a valid window can show one.": onServers(t, bodies{"agg-0": vllmAt(32, 32, 0.3)},
			load.with(result{"failed": 100})),
		"no limit can be named, since the scrapes caught next to none of the requests while they ran.": onServers(t,
			bodies{"agg-0": vllmAt(0, 0, 0)}, load),
		"no limit can be named, since most requests were at the frontend and at no worker that was scraped.": onServers(t,
			bodies{"frontend-0": gauge("dynamo_frontend_active_requests", 64), "agg-0": vllmAt(10, 0, 0.1)}, load),
		"no limit can be named, since the servers that were scraped did only a part of the client's work.": onServers(t,
			bodies{"agg-0": both(vllmAt(16, 0, 0.1), makingTokens(125))}, load),
	} {
		require.Len(t, p.Limits, 1)
		assert.Nil(t, p.Limits[0].Limit, want)
		assert.Equal(t, "In c=64, "+want, p.Limits[0].Message)
		assert.Empty(t, p.message("batch_limit")+p.message("client_bound"), want)
	}
}

func TestAClientThatCannotKeepItsRateLeavesTheLimitUnknown(t *testing.T) {
	t.Parallel()
	// It sends 10 a second.
	servers := bodies{"agg-0": vllmAt(20, 0, 0.1)}
	assert.Contains(t, onServers(t, servers, aMinute().rate(20)).Limits[0].Message, "the client sent far below its rate")
	assert.Contains(t, onServers(t, servers, aMinute().rate(11)).Limits[0].Message, "the metrics show no limit")

	stragglers := changing(vllmRunning, func(s float64) float64 { return map[bool]float64{true: 100, false: 2}[s < 15] })
	servers = bodies{"agg-0": both(stragglers, gauge(vllmWaiting, 0))}
	assert.Contains(t, onServers(t, servers, aMinute().rate(40)).Limits[0].Message, "the metrics show no limit")
}

func TestARequestsTimeIsToldByPhase(t *testing.T) {
	t.Parallel()
	p := onServers(t, bodies{
		"frontend-0": both(gauge("dynamo_frontend_active_requests", 50),
			server(`dynamo_frontend_stage_duration_seconds_sum{stage="preprocess"} +2`, `dynamo_frontend_stage_duration_seconds_count{stage="preprocess"} +10`)),
		"prefill-0": both(vllmAt(2, 30, 0.1), tookS("vllm:request_queue_time_seconds", 3), tookS("vllm:request_prefill_time_seconds", 0.25)),
		"decode-0": both(vllmAt(15, 1, 0.1), tookS("vllm:request_queue_time_seconds", 0.125), tookS("vllm:request_decode_time_seconds", 1.5),
			tookS("vllm:nixl_xfer_time_seconds", 0.1)),
	}, aMinute().concurrency(50))

	assert.Contains(t, p.Limits[0].Message, "On average a request spent 200 ms at the frontend, 3 s in the prefill queue, 250 ms in prefill, "+
		"125 ms in the decode queue and 1.5 s in decode, and a KV transfer took 100 ms.")
}

func TestWindowsWithOneLimitShareASentence(t *testing.T) {
	t.Parallel()
	waiting := changing(vllmWaiting, func(s float64) float64 { return []float64{0, 32, 96, 96}[min(int(s)/40, 3)] })
	var results []result
	for i, concurrency := range []int{32, 64, 128} {
		results = append(results, between(float64(40*i+1), float64(40*i+39)).completing(1000).concurrency(concurrency))
	}
	p := onServers(t, bodies{"agg-0": both(gauge(vllmRunning, 32), waiting)}, results...)

	assert.Equal(t, []string{"-", "batch", "batch"}, p.limits())
	require.Len(t, p.Limits, 2)
	assert.Equal(t, []string{*p.Windows[1].WindowID, *p.Windows[2].WindowID}, p.Limits[0].WindowIDs)
	assert.Contains(t, p.Limits[0].Message, "In c=64 and c=128, the limit is the batch. In c=128, agg-0 ran exactly 32 requests")

	assert.Equal(t, []string{"batch_limit agg-0", "agg_queue agg-0", "batch_limit agg-0", "agg_queue agg-0", "throughput_plateau"}, p.found())
	assert.Equal(t, []string{"c=128", "c=64"}, p.windowsWith("batch_limit"))
	assert.Equal(t, p.Limits[0].Message, p.Findings[0].Message)
	assert.Regexp(t, "^At concurrency 64, agg-0 ran exactly 32 .* try a higher --max-num-seqs", p.Findings[2].Message)
	assert.Equal(t, []bool{true, false}, []bool{p.Findings[3].InLimits, p.Findings[4].InLimits})

	stored := testkit.Rows[schema.WindowRow](t, p.out, "windows.parquet")
	assert.Equal(t, new("batch"), stored[2].LeadingLimit)
	assert.Contains(t, p.report(), "the limit is the batch")
	assert.NotContains(t, p.report(), "requests were waiting at")
}

func TestOtherTrafficBoundsEveryFigureOfEnergyPerCount(t *testing.T) {
	t.Parallel()
	// The client gets 500 tokens in 10 s at 200 W.
	measure := func(lines ...string) (processed, map[string]schema.FigureRow) {
		pkg := swept(t, around(between(2, 12).concurrency(4)))
		raw(every(15, bodies{"agg-0": server(lines...)})).writeInto(t, pkg.LogDir)
		p := process(t, pkg.LogDir)
		return p, p.figuresOf(p.Windows[0])
	}

	p, figures := measure("vllm:generation_tokens_total +100")
	for name, want := range map[string]string{
		"joules_per_output_token":     "4 2 4 J/token estimated other_traffic",
		"joules_per_input_token":      "2 1 2 J/token estimated other_traffic",
		"joules_per_successful_query": "200 100 200 J/request estimated other_traffic",
		"agg_joules_per_output_token": "4 2 4 J/token estimated other_traffic",
		"output_tokens_per_joule":     "0.25 0.25 0.5 tokens/J estimated other_traffic",
	} {
		assert.Equal(t, want, described(figures[name]), name)
	}
	assert.Equal(t, "measured", figures["total_gpu_energy_j"].Grade)
	assert.Contains(t, p.warnings(), "generated 1000 output tokens and the client got 500, so someone else shared the GPUs, "+
		"and an output token cost between 2 and 4 J")

	w := p.Windows[0]
	assert.Equal(t, new("estimated"), w.EnergyGrade)
	assert.True(t, w.Valid && w.PowerValid && p.Power.PublicationValid, "the contract's verdicts stay")
	assert.Equal(t, "4", shown(w.JoulesPerOutputToken))

	comparison, err := Compare(t.Context(), p.out, p.out)
	require.NoError(t, err)
	assert.Equal(t, new("invalid: other_traffic"), comparison.Points[0].JoulesPerOutputToken.AProblem)

	for lines, want := range map[[2]string]string{
		{"vllm:generation_tokens_total +51"}:                                  "",
		{"vllm:generation_tokens_total +25"}:                                  "counted 250 output tokens and the client 500",
		{"vllm:generation_tokens_total +50", "vllm:prompt_tokens_total +130"}: "counted 1300 input tokens and the client 1000",
	} {
		p, figures = measure(lines[:]...)
		assert.Empty(t, p.Warnings, lines)
		assert.Equal(t, "measured", figures["joules_per_output_token"].Grade, lines)
		assert.Equal(t, want != "", p.message("client_server_mismatch") != "", lines)
		assert.Contains(t, p.message("client_server_mismatch"), want)
	}
}

func TestOtherTrafficIsSeenInAShortWindow(t *testing.T) {
	t.Parallel()
	// The client gets 500 tokens from 2.5 s to 7.5 s. Four whole intervals lie inside, and two straddle a bound.
	warnings := func(tokensPerS int) string {
		servers := bodies{"agg-0": server(fmt.Sprint("vllm:generation_tokens_total +", tokensPerS))}
		return onServers(t, servers, between(2.5, 7.5).completing(10)).warnings()
	}

	assert.Contains(t, warnings(150), "generated 750 output tokens and the client got 500", "600 are certain")
	assert.NotContains(t, warnings(127), "other_traffic", "508 are certain, which is within 2%")
}
