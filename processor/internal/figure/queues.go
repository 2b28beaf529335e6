package figure

import (
	"srtscope/internal/engine"
)

func init() {
	add(
		Figure{
			Name:    "running",
			Unit:    "requests",
			Meaning: "the mean number of running requests; for the deployment, on the workers that generate tokens",
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Value(engine.Running) },
		},
		Figure{
			Name:    "waiting",
			Unit:    "requests",
			Meaning: "the mean number of waiting requests; for the deployment, on the workers that generate tokens",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Value(engine.Waiting) },
		},
		Figure{
			Name:    "transfer_waiting",
			Unit:    "requests",
			Meaning: "the mean number in SGLang's queues for KV transfers, which `waiting` leaves out",
			Better:  Lower,
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Value(engine.TransferWaiting) },
		},
		Figure{
			Name:    "kv_usage",
			Unit:    "share",
			Meaning: "the mean use of the KV cache, over the time and over the engines that `running` counts",
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Generating.Value(engine.KVUsage) },
		},
		Figure{
			Name:    "kv_usage_max",
			Unit:    "share",
			Meaning: "the most that the KV cache of any engine that `running` counts held",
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
			Formula: func(f *Facts) float64 { return f.Servers.Prefill.Value(engine.Running) },
		},
		Figure{
			Name:    "prefill_waiting",
			Unit:    "requests",
			Meaning: "`waiting` of the prefill workers",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Prefill.Value(engine.Waiting) },
		},
		Figure{
			Name:    "prefill_kv_usage",
			Unit:    "share",
			Meaning: "`kv_usage` of the prefill workers",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Prefill.Value(engine.KVUsage) },
		},
		Figure{
			Name:    "frontend_running",
			Unit:    "requests",
			Meaning: "`running` of the frontends",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Frontend.Value(engine.Running) },
		},
		Figure{
			Name:    "frontend_waiting",
			Unit:    "requests",
			Meaning: "`waiting` of the frontends",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Frontend.Value(engine.Waiting) },
		},
		Figure{
			Name:    "router_queue",
			Unit:    "requests",
			Meaning: "the mean number in the router queue of Dynamo's frontends",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Frontend.Value(engine.RouterQueue) },
		},
		Figure{
			Name:    "event_loop_stalls",
			Unit:    "stalls",
			Meaning: "how often the event loop of Dynamo's frontends stalled",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Frontend.Value(engine.EventLoopStalls) },
		},
	)
}
