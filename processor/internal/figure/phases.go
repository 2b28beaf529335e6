package figure

import (
	"srtscope/internal/engine"
	"srtscope/processor/internal/stats"
)

// Where a request's time goes. An engine observes these when a request ends.
func init() {
	add(
		meanTime("queue_time_mean_s", Both,
			"the mean time that a request waited in a queue; for the deployment, on the workers that generate tokens",
			func(f *Facts) stats.Amount { return f.Servers.Generating.Ratio(engine.QueueTime) }),
		meanTime("prefill_queue_time_mean_s", Deployment,
			"`queue_time_mean_s` of the prefill workers",
			func(f *Facts) stats.Amount { return f.Servers.Prefill.Ratio(engine.QueueTime) }),
		meanTime("prefill_time_mean_s", Both,
			"the mean time of a request's prefill; for the deployment, on the prefill workers if there are any",
			prefillTime),
		meanTime("decode_time_mean_s", Both,
			"the mean time from a request's first token to its last; for the deployment, on the workers that generate tokens",
			decodeTime),
		meanTime("preprocess_time_mean_s", Both,
			"the mean time that a Dynamo frontend took to prepare a request",
			func(f *Facts) stats.Amount { return f.Servers.Frontend.Ratio(engine.PreprocessTime) }),
		meanTime("route_time_mean_s", Both,
			"the mean time that a Dynamo frontend took to choose a worker, with the wait in its router queue",
			func(f *Facts) stats.Amount { return f.Servers.Frontend.Ratio(engine.RouteTime) }),
	)
}

func meanTime(name string, scope Scope, meaning string, amount func(*Facts) stats.Amount) Figure {
	return Figure{Name: name, Unit: "s", Meaning: meaning, Better: Lower, Scope: scope, Source: Servers, Amount: amount}
}

func prefillTime(f *Facts) stats.Amount {
	if f.Servers.Prefill.Processes > 0 {
		return f.Servers.Prefill.Ratio(engine.PrefillTime)
	}
	return f.Servers.Generating.Ratio(engine.PrefillTime)
}

func decodeTime(f *Facts) stats.Amount {
	servers := f.Servers.Generating
	byDifference := servers.Ratio(engine.DecodeEnd).Minus(servers.Ratio(engine.DecodeStart))
	return servers.Ratio(engine.DecodeTime).Or(byDifference)
}
