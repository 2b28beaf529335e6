package figure

import (
	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
)

func init() {
	add(
		Figure{
			Name:    "running",
			Unit:    "requests",
			Meaning: "the mean number of running requests; for the deployment, on the workers that generate tokens",
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Level(engine.Running) },
			Doubt:   func(f *Facts) *reason.Reason { return ofLastRank(f.Servers.Generating) },
		},
		Figure{
			Name:    "waiting",
			Unit:    "requests",
			Meaning: "the mean number of waiting requests; for the deployment, on the workers that generate tokens",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Level(engine.Waiting) },
			Doubt:   func(f *Facts) *reason.Reason { return ofLastRank(f.Servers.Generating) },
		},
		Figure{
			Name:    "transfer_waiting",
			Unit:    "requests",
			Meaning: "the mean number of requests in SGLang's queues for KV transfers, which `waiting` leaves out",
			Better:  Lower,
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Level(engine.TransferWaiting) },
		},
		Figure{
			Name: "kv_usage",
			Unit: share,
			Meaning: "how full the KV cache was, as a mean over the window and over the engines; the deployment's figure is of the workers " +
				"that generate tokens",
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Level(engine.KVUsage) },
		},
		Figure{
			Name: "kv_usage_max",
			Unit: share,
			Meaning: "the fullest that any one engine's KV cache was in a scrape inside the window; the deployment's figure is of the " +
				"workers that generate tokens",
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.PeakKVUsage },
		},
		Figure{
			Name:    "prefill_running",
			Unit:    "requests",
			Meaning: "`running` of the prefill workers",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Prefill.Level(engine.Running) },
			Doubt:   func(f *Facts) *reason.Reason { return ofLastRank(f.Servers.Prefill) },
		},
		Figure{
			Name:    "prefill_waiting",
			Unit:    "requests",
			Meaning: "`waiting` of the prefill workers",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Prefill.Level(engine.Waiting) },
			Doubt:   func(f *Facts) *reason.Reason { return ofLastRank(f.Servers.Prefill) },
		},
		Figure{
			Name:    "prefill_kv_usage",
			Unit:    share,
			Meaning: "`kv_usage` of the prefill workers",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Prefill.Level(engine.KVUsage) },
		},
		Figure{
			Name:    "frontend_running",
			Unit:    "requests",
			Meaning: "`running` of the frontends",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Frontend.Level(engine.Running) },
		},
		Figure{
			Name:    "frontend_waiting",
			Unit:    "requests",
			Meaning: "`waiting` of the frontends",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Frontend.Level(engine.Waiting) },
		},
		Figure{
			Name:    "router_queue",
			Unit:    "requests",
			Meaning: "the mean number of requests that wait in Dynamo's frontends for the router to choose a worker",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Frontend.Level(engine.RouterQueue) },
		},
		Figure{
			Name:    "event_loop_stalls",
			Unit:    "stalls",
			Meaning: "how often the event loop of Dynamo's frontends stalled",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Amount:  func(f *Facts) stats.Amount { return f.Servers.Frontend.Count(engine.EventLoopStalls) },
		},
	)
}

func ofLastRank(servers *stats.Total) *reason.Reason {
	if servers.LastRank {
		return reason.OnlyLastRank
	}
	return nil
}
