package chart

import (
	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Kind is a sort of chart that a link can lead to.
type Kind interface {
	links(c *Charts, at Place) []Link
}

// TimelineKind is a sort of chart over time. Each role, or the GPUs, may have one of it.
type TimelineKind struct {
	id    string
	title string
	unit  string
	// top is where its axis ends, or 0 if that follows from the values.
	top float64
	// rare ones are left out while they show nothing but 0.
	rare bool

	// A server's lines come from one of these: a reading of each scrape, an increase since the one before, or a
	// figure of each window. The last are drawn only when a link leads to them.
	level    func(schema.SignalRow) float64
	increase func(schema.SignalRow) *float64
	ofWindow func(*run.Worker) float64
	// interpolated means that the values are guesses from a histogram's buckets.
	interpolated bool

	ofGPU func(run.GPUState) float64
}

// The timelines of each role.
var (
	OutputTokens = &TimelineKind{
		id: "output", title: "Output tokens", unit: "per second",
		increase: func(r schema.SignalRow) *float64 { return r.OutputTokens },
	}
	PromptTokens = &TimelineKind{
		id: "prompt", title: "Prompt tokens", unit: "per second",
		increase: func(r schema.SignalRow) *float64 { return r.PromptTokens },
	}
	Running = &TimelineKind{
		id: "running", title: "Running requests",
		level: func(r schema.SignalRow) float64 { return maybe.Of(r.Running) },
	}
	Waiting = &TimelineKind{
		id: "waiting", title: "Waiting requests",
		level: func(r schema.SignalRow) float64 { return maybe.Of(r.Waiting) },
	}
	TransferQueue = &TimelineKind{
		id: "transfer-queue", title: "Waiting for a KV transfer", unit: "requests", rare: true,
		level: func(r schema.SignalRow) float64 { return maybe.Of(r.TransferWaiting) },
	}
	RouterQueue = &TimelineKind{
		id: "router-queue", title: "Router queue", unit: "requests", rare: true,
		level: func(r schema.SignalRow) float64 { return maybe.Of(r.RouterQueue) },
	}
	KVUsage = &TimelineKind{
		id: "kv", title: "KV cache used", unit: "%, at its fullest engine", top: 100,
		level: func(r schema.SignalRow) float64 { return 100 * maybe.Of(r.KVUsageMax) },
	}
	Preemptions = &TimelineKind{
		id: "preemptions", title: "Preemptions", unit: "per second", rare: true,
		increase: func(r schema.SignalRow) *float64 { return r.Preemptions },
	}
	WorkerPower = &TimelineKind{id: "power", title: "Power per GPU", unit: "W"}
)

// The timelines of a figure that each worker has for a whole window.
var (
	Served = &TimelineKind{
		id: "served", title: "Requests served", unit: "in each window",
		ofWindow: workerFigure("requests", 1),
	}
	Failures = &TimelineKind{
		id: "failures", title: "Requests failed or aborted", unit: "in each window",
		ofWindow: workerFigure("server_failed_requests", 1),
	}
	TimePerToken = &TimelineKind{
		id: "per-token", title: "Time per token", unit: "ms, mean of each window",
		ofWindow: func(w *run.Worker) float64 {
			return 1000 * w.Figures.Value("running") / w.Figures.Value("output_tokens_per_s")
		},
	}
	BetweenTokens = &TimelineKind{
		id: "between-tokens", title: "Time between tokens", unit: "ms, each window's median, guessed from buckets",
		ofWindow: workerFigure("itl_p50_s", 1000), interpolated: true,
	}
	TransferTime = &TimelineKind{
		id: "transfer-time", title: "Time of a KV transfer", unit: "ms, mean of each window",
		ofWindow: workerFigure("kv_transfer_time_mean_s", 1000),
	}
	TransferFailures = &TimelineKind{
		id: "transfer-failures", title: "KV transfers failed", unit: "in each window",
		ofWindow: workerFigure("kv_transfer_failures", 1),
	}
	LoopDelay = &TimelineKind{
		id: "loop-delay", title: "Event loop delay", unit: "ms, each window's p99, guessed from buckets", interpolated: true,
		ofWindow: func(w *run.Worker) float64 { // past the last bucket, only its lower bound is known
			return 1000 * maybe.Or(w.Figures.Value("event_loop_delay_p99_s"), w.Figures.Low("event_loop_delay_p99_s"))
		},
	}
	LoopStalls = &TimelineKind{
		id: "loop-stalls", title: "Event loop stalls", unit: "in each window",
		ofWindow: workerFigure("event_loop_stalls", 1),
	}
	Coverage = &TimelineKind{
		id: "coverage", title: "Time with metrics", unit: "% of each window", top: 100,
		ofWindow: workerFigure("coverage", 100),
	}
)

func workerFigure(name string, scale float64) func(*run.Worker) float64 {
	return func(w *run.Worker) float64 { return scale * w.Figures.Value(name) }
}

// The timelines of single GPUs.
var (
	GPUPower = &TimelineKind{
		id: "power", title: "GPU power", unit: "W",
		ofGPU: func(s run.GPUState) float64 { return maybe.Of(s.PowerW) },
	}
	GPUUtilization = &TimelineKind{
		id: "utilization", title: "GPU utilization", unit: "%", top: 100,
		ofGPU: func(s run.GPUState) float64 { return maybe.Of(s.UtilPct) },
	}
	GPUClock = &TimelineKind{
		id: "clock", title: "GPU clock", unit: "MHz",
		ofGPU: func(s run.GPUState) float64 { return maybe.Of(s.SMClockMHz) },
	}
	GPUTemperature = &TimelineKind{
		id: "temperature", title: "GPU temperature", unit: "°C",
		ofGPU: func(s run.GPUState) float64 { return maybe.Of(s.TemperatureC) },
	}
	GPUThrottling = &TimelineKind{id: "throttling", title: "GPU throttled", unit: "1 is yes", top: 1, ofGPU: throttling}
)

func throttling(s run.GPUState) float64 {
	switch {
	case s.Throttled == nil:
		return maybe.Unknown
	case *s.Throttled:
		return 1
	}
	return 0
}

// These lists give the order on the page.
var (
	signalKinds = []*TimelineKind{OutputTokens, PromptTokens, Running, Waiting, TransferQueue, RouterQueue, KVUsage, Preemptions}
	gpuKinds    = []*TimelineKind{GPUPower, GPUUtilization, GPUClock, GPUTemperature, GPUThrottling}
)
