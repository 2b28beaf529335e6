package analysis

import (
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// explanation reads a finding as a limit.
type explanation struct {
	// limit is "" for a queue that nothing explains.
	limit string
	// title follows "the limit is".
	title   string
	finding *reason.Reason
	// when may narrow the findings that it takes.
	when func(suspect) bool
	// heldUp weighs it against the window's others.
	heldUp func(*examinedWindow, []suspect) float64

	// seen may take the place of the finding's own words. advice follows "Try".
	seen   func(suspect) string
	advice func(suspect) string
	// differs may give what follows the name of a further worker, where "likewise" would hide it.
	differs func(other, first suspect) string
	// variant may tell two windows' limits apart, which then get a sentence each.
	variant func(suspect) string
	// tellsQueue means that the worker's queue follows from it.
	tellsQueue bool
}

// explanations are tried in this order for each worker, which gets the first that fits.
// The order also decides between equal weights.
var explanations = []*explanation{
	{
		limit:   schema.LimitClient,
		title:   "the client",
		finding: reason.ClientBound,
		heldUp:  notSent,
		seen:    describeHeld,
		advice:  clientAdvice,
	},
	{
		limit:      schema.LimitKVCache,
		title:      "the KV cache",
		finding:    reason.KVCacheFull,
		when:       isMoreThanAPeak,
		heldUp:     waitingAtThem,
		advice:     kvAdvice,
		tellsQueue: true,
	},

	// A slow worker fills its own batch and queue, so these come before those.
	{
		limit:   schema.LimitPowerCap,
		title:   "the power cap",
		finding: reason.GPUThrottled,
		when:    lagsWhileCapped,
		heldUp:  waitingAtTheirRole,
		advice:  always(powerCapAdvice),
	},
	{
		limit:   schema.LimitWorker,
		title:   "a slowed GPU",
		finding: reason.GPUThrottled,
		when:    lagsWhileSlowed,
		heldUp:  waitingAtTheirRole,
		advice:  always(slowedGPUAdvice),
	},
	{
		limit:   schema.LimitWorker,
		title:   "a slow worker",
		finding: reason.LaggingWorker,
		when:    isSlower,
		heldUp:  waitingAtTheirRole,
		seen:    describeSlower,
		advice:  always("comparing its settings and its GPUs with the others'"),
		variant: workerName,
	},

	{
		limit:      schema.LimitBatch,
		title:      "the batch",
		finding:    reason.BatchLimit,
		heldUp:     waitingAtThem,
		seen:       describeBatch,
		differs:    ceilingOf,
		advice:     batchAdvice,
		variant:    ceilingAndEngine,
		tellsQueue: true,
	},
	{
		limit:   schema.LimitKVCache,
		title:   "the KV cache",
		finding: reason.Queue,
		when:    waitsForKVCache,
		heldUp:  waitingAtThem,
		seen:    withKVUsage,
		advice:  kvAdvice,
	},
	{
		limit:   schema.LimitTransfer,
		title:   "the KV transfer",
		finding: reason.Queue,
		when:    waitsForTransfer,
		heldUp:  waitingAtThem,
		advice:  transferAdvice,
	},
	{
		limit:      schema.LimitFrontend,
		title:      "the frontend",
		finding:    reason.FrontendStalled,
		when:       mayHoldRequests,
		heldUp:     heldByFrontends,
		advice:     always(frontendAdvice),
		tellsQueue: true,
	},

	{
		limit:   schema.LimitWorker,
		title:   "an idle worker",
		finding: reason.IdleWorker,
		when:    isMissed,
		heldUp:  waitingAtTheirRole,
		advice:  always("checking that the router knows the worker"),
		variant: workerName,
	},
	{
		limit:   schema.LimitWorker,
		title:   "a worker that does less than the others",
		finding: reason.LaggingWorker,
		when:    isMissed,
		heldUp:  waitingAtTheirRole,
		advice:  always("comparing its settings with the others', and checking how the router spreads the load"),
		variant: workerName,
	},

	{
		limit:   schema.LimitPrefill,
		title:   "prefill",
		finding: reason.Queue,
		when:    isPrefill,
		heldUp:  waitingAtThem,
		advice:  prefillAdvice,
	},
	{
		limit:   schema.LimitFrontend,
		title:   "the frontend",
		finding: reason.Queue,
		when:    isFrontend,
		heldUp:  waitingAtThem,
		advice:  frontendQueueAdvice,
	},
	{
		limit:   schema.LimitTransfer,
		title:   "the KV transfer",
		finding: reason.KVTransferFailures,
		when:    manyTransfersFail,
		heldUp:  waitingAtThem,
		advice:  always("reading the logs of the prefill and decode workers, and checking the network between them"),
	},
	{
		limit:   schema.LimitPowerCap,
		title:   "the power cap",
		finding: reason.GPUThrottled,
		when:    isCapped,
		heldUp:  waitingAtThem,
		advice:  always(powerCapAdvice),
	},
	{
		limit:   schema.LimitWorker,
		title:   "a slowed GPU",
		finding: reason.GPUThrottled,
		when:    isSlowed,
		heldUp:  waitingAtThem,
		advice:  always(slowedGPUAdvice),
	},

	{
		finding: reason.Queue,
		heldUp:  waitingAtThem,
		seen:    withTightKV,
		advice:  unexplainedQueueAdvice,
	},
}

const (
	powerCapAdvice  = "a higher power limit (nvidia-smi --power-limit), if the node allows one"
	slowedGPUAdvice = "checking that node's cooling and power supply"
	frontendAdvice  = "more frontends, or free cores for this one"
)

func always(advice string) func(suspect) string { return func(suspect) string { return advice } }

func isPrefill(s suspect) bool { return s.worker.Role == schema.RolePrefill }

func isFrontend(s suspect) bool { return s.window.onlyRoutes(s.worker) }

// mayHoldRequests is false of a frontend if the gauges show that nearly all its requests were at the workers.
func mayHoldRequests(s suspect) bool {
	const leastShare = 0.05
	held := s.window.onlyAtFrontends()
	return !maybe.Known(held) || held >= leastShare*s.window.value("frontend_running")
}

func workerName(s suspect) string { return s.Worker }

func prefillAdvice(s suspect) string {
	if engine := s.window.engines[s.Worker]; engine != nil {
		return "more prefill workers, or a higher " + engine.Options.TokenBudget + " on them"
	}
	return "more prefill workers"
}

func frontendQueueAdvice(s suspect) string {
	if maybe.Or(usable(s.worker.Figures, "router_queue"), 0) > waitingAt(s.worker)/2 {
		return "more workers, or a higher threshold for the router's queue, which holds requests back while it takes the workers for busy"
	}
	return frontendAdvice
}

func unexplainedQueueAdvice(s suspect) string {
	if advice := briefCeilingAdvice(s); advice != "" {
		return advice
	}
	if engine := s.window.engines[s.Worker]; engine != nil {
		return "more workers or, if the prompts are long, a higher " + engine.Options.TokenBudget
	}
	return "more workers"
}
