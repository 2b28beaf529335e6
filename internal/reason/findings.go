package reason

import (
	"fmt"

	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Findings that follow from one worker's figures.
var (
	FrontendStalled = add(Reason{
		Code: "frontend_stalled",
		Kind: Finding,
		Meaning: "the 99th percentile of the delay in a frontend's event loop lies in a histogram bucket above 50 ms, or the loop stalls " +
			"at least once per 10 s",
		Remedy:     "run more frontends, or give this one free cores",
		WorkerRule: frontendStalled,
	})
	KVCacheFull = add(Reason{
		Code:       "kv_cache_full",
		Kind:       Finding,
		Meaning:    "an engine's KV usage reaches 90%, and its worker preempts requests",
		Remedy:     "give the KV cache more memory, or let the worker run fewer requests at once",
		WorkerRule: kvCacheFull,
	})
	Queue = add(Reason{
		Code: anyRole + "_queue",
		Kind: Finding,
		Meaning: "on average at least one request waits at a worker, and the waiting ones are at least a quarter of all its requests; 5% " +
			"is enough if its KV cache reaches 90% and is on average 75% full; requests in SGLang's queues for KV transfers count " +
			"as waiting; the code is `frontend_queue`, `prefill_queue`, `decode_queue` or `agg_queue`",
		Remedy:     "add workers of that role, or raise their limit on running requests",
		WorkerRule: queue,
	})
	ServerFailures = add(Reason{
		Code:    "server_failures",
		Kind:    Finding,
		Meaning: "a worker, frontend or router counts at least one request as failed or aborted",
		Remedy: "see its log, and have its failures by kind from `srt-process metric RUN '*request*_total' --by LABEL`, " +
			"with a label such as finished_reason or error_type",
		WorkerRule: serverFailures,
	})
	KVTransferFailures = add(Reason{
		Code:       "kv_transfer_failures",
		Kind:       Finding,
		Meaning:    "a worker counts at least one KV transfer as failed or expired",
		Remedy:     "see the logs of the prefill and decode workers, and check the network between them",
		WorkerRule: kvTransferFailures,
	})
)

func frontendStalled(f Facts) string {
	const (
		longDelayS      = 0.05 // ten decode steps of a fast model
		stallsPerSecond = 0.1
	)
	delayS := f.Low("event_loop_delay_p99_s")
	stalls := f.Value("event_loop_stalls")

	switch {
	case f.Role != schema.RoleFrontend:
		return ""
	case delayS >= longDelayS:
		return fmt.Sprintf("the event loop of %s was delayed by over %.0f ms at the 99th percentile", f.Worker, 1000*delayS)
	case stalls >= max(1, stallsPerSecond*f.DurationS):
		return fmt.Sprintf("the event loop of %s stalled %s in %.1f s", f.Worker, HowMany(stalls, "time"), f.DurationS)
	}
	return ""
}

// leastOne is the least that one event inside the window is taken to count as. Counts are interpolated at the bounds.
const leastOne = 0.5

// Shares of the KV cache.
const (
	FullKV = 0.9
	// TightKV is a mean. An engine that sets room aside for replies stops admitting requests well before its cache is full.
	TightKV = 0.75
)

func kvCacheFull(f Facts) string {
	usage := f.Value("kv_usage_max")
	preemptions := f.Value("preemptions")

	if usage >= FullKV && preemptions >= leastOne {
		return fmt.Sprintf("the KV cache of %s reached %.0f%%, and it preempted %s", f.Worker, 100*usage, HowMany(preemptions, "request"))
	}
	return ""
}

func serverFailures(f Facts) string {
	failed := f.Value("server_failed_requests")
	if !(failed >= leastOne) {
		return ""
	}

	seen := fmt.Sprintf("%s counted %s as failed or aborted", f.Worker, HowMany(failed, "request"))
	if served := f.Value("requests"); served >= 0 {
		seen += fmt.Sprintf(", and %.0f as served", served)
	}
	return seen
}

func kvTransferFailures(f Facts) string {
	if failed := f.Value("kv_transfer_failures"); failed >= leastOne {
		return fmt.Sprintf("%s counted %s as failed or expired", f.Worker, HowMany(failed, "KV transfer"))
	}
	return ""
}

func queue(f Facts) string {
	const minWaiting = 1
	minShare := 0.25 // of the worker's requests
	if f.Value("kv_usage_max") >= FullKV && f.Value("kv_usage") >= TightKV {
		minShare = 0.05
	}

	forTransfer := f.Value("transfer_waiting")
	waiting := maybe.Add(f.Value("waiting"), forTransfer)
	running := f.Value("running")

	queued := waiting >= minWaiting && waiting >= minShare*maybe.Add(waiting, running)
	if !queued {
		return ""
	}

	seen := fmt.Sprintf("%.1f requests were waiting at %s on average", waiting, f.Worker)
	if forTransfer > 0 {
		seen += fmt.Sprintf(" (%.1f of them for a KV transfer)", forTransfer)
	}
	if maybe.Known(running) {
		seen += fmt.Sprintf(", while %.1f were running", running)
	}
	return seen
}

// Findings that compare windows or workers, or need more than figures. The
// processor's analysis package raises them, and has their thresholds.
var (
	Plateau = add(Reason{
		Code: "throughput_plateau",
		Kind: Finding,
		Meaning: "no higher concurrency or request rate gives 10% more output throughput than this one; for a load that is under 40% " +
			"higher, the test is a quarter of that rise, such as 5% more throughput for 20% more load; only valid points with the " +
			"same request lengths and labels are compared",
		Remedy:  "serve at this load or below, since more only adds latency",
		OfSweep: true,
	})
	StillScaling = add(Reason{
		Code: "still_scaling",
		Kind: Finding,
		Meaning: "a sweep has no plateau, its highest load gives 10% more output throughput than the load before it, and each of its " +
			"repeats beats each repeat of that load; if it is under 20% higher, half of that rise is enough, but never under 5%",
		Remedy:  "add a higher load",
		OfSweep: true,
	})
	BatchLimit = add(Reason{
		Code: "batch_limit",
		Kind: Finding,
		Meaning: "in at least a fifth of the scrapes requests wait at an engine, while the number that it runs [keeps to one " +
			"ceiling](../details/limits.md#the-batch), and its KV cache, if it reports that, has room",
		Remedy: "raise the engine's option for that ceiling, which the message names, or add workers",
	})
	ClientBound = add(Reason{
		Code: "client_bound",
		Kind: Finding,
		Meaning: "the client has a concurrency of at least 4 and no request rate, yet does not keep the servers busy: [next to nothing " +
			"waits](../details/limits.md#the-client), and they hold under half of that many requests on average, and under three " +
			"quarters in each tenth of the window",
		Remedy: "give the client more processes or free cores, and look for a pause or a limit on connections",
	})
	RateNotSustained = add(Reason{
		Code: "rate_not_sustained",
		Kind: Finding,
		Meaning: "the client sends at a set rate, and [a backlog grows](../details/limits.md#a-rate-that-is-not-sustained) while it " +
			"does; or requests wait, and the run lasts longer than it takes to send them all at that rate and to answer the last",
		Remedy: "measure latency at a lower rate, since above what the servers can take it grows with the run's length",
	})
	FewRequests = add(Reason{
		Code: "few_requests",
		Kind: Finding,
		Meaning: "a valid window has too few requests: fewer than 4 times its concurrency, if it has no request rate; or fewer than 100 " +
			"where a 99th percentile is shown, or than 2 where a median is",
		Remedy: "send more requests",
	})
	IdleWorker = add(Reason{
		Code: "idle_worker",
		Kind: Finding,
		Meaning: "a worker handles under 5% of the tokens that the median other worker of its role does, or the busiest one if most are " +
			"idle; this is tested only with at least one request in flight per worker",
		Remedy: "check that the router knows the worker",
	})
	LaggingWorker = add(Reason{
		Code: "lagging_worker",
		Kind: Finding,
		Meaning: "against the median of the other workers of its role, a worker handles under two thirds of the tokens, with at least " +
			"two requests in flight per worker; or it takes twice the time between tokens, and that lies in a higher bucket of the " +
			"histogram; or it has a queue, and takes 1.5 times the mean time for each token while it makes at most 10% more tokens",
		Remedy: "compare its settings and its GPUs with the others'",
	})
	GPUThrottled = add(Reason{
		Code: "gpu_throttled",
		Kind: Finding,
		Meaning: "at least 10% of a GPU's readings say that its clock is held down: by the power cap, a slowdown, heat, the power brake, " +
			"or the board or reliability limit",
		Remedy: "check that node's power limit and cooling",
	})
	Restart = add(Reason{
		Code:    "restart",
		Kind:    Finding,
		Meaning: "a server's counters begin again from 0, in a window or outside any",
		Remedy:  "find in its log why it restarted",
	})
	CoverageGap = add(Reason{
		Code: "coverage_gap",
		Kind: Finding,
		Meaning: "a server has no scrape before the window's start or none after its end, or has a gap of over 3 scrape intervals that " +
			"touches the window",
		Remedy: "see scrape_errors.jsonl",
	})
	ClientServerMismatch = add(Reason{
		Code: "client_server_mismatch",
		Kind: Finding,
		Meaning: "in a valid window with valid metrics, the servers and the client counted different output tokens, requests or input " +
			"tokens; the difference is more than all the work in the scrape intervals that hold the window's start and end, plus 2%",
		Remedy: "check that nobody else uses the servers, and that every worker is scraped; a chat template adds input tokens",
	})
)
