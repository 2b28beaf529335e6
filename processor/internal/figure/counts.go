package figure

import (
	"srtscope/internal/engine"
	"srtscope/processor/internal/stats"
)

func init() {
	add(
		Figure{
			Name:    "server_requests",
			Unit:    "requests",
			Meaning: "the requests that succeeded, counted at the role in `server_level` or, if that does not count them, by a router",
			Scope:   Deployment,
			Source:  Servers,
			Amount:  func(f *Facts) stats.Amount { return countingRequests(f).Count(engine.Requests) },
		},
		Figure{
			Name: "server_failed_requests",
			Unit: "requests",
			Meaning: "the requests that failed or were aborted; the deployment's figure is the frontends' count if they have one, and else " +
				"that of the role with the most failures",
			Better: Lower,
			Scope:  Both,
			Source: Servers,
			Amount: failedRequests,
		},
		Figure{
			Name:    "server_prompt_tokens",
			Unit:    "tokens",
			Meaning: "the prompt tokens, cached or not, counted at the role in `server_level`",
			Scope:   Deployment,
			Source:  Servers,
			Amount:  counted(engine.PromptTokens),
		},
		Figure{
			Name:    "server_output_tokens",
			Unit:    "tokens",
			Meaning: "the output tokens, counted at the role in `server_level`",
			Scope:   Deployment,
			Source:  Servers,
			Amount:  counted(engine.OutputTokens),
		},
		perSecond("server_requests", "requests/s"),
		perSecond("server_prompt_tokens", "tokens/s"),
		perSecond("server_output_tokens", "tokens/s"),
		Figure{
			Name:    "requests",
			Unit:    "requests",
			Meaning: "the requests that succeeded at the worker",
			Scope:   Worker,
			Source:  Servers,
			Amount:  counted(engine.Requests),
		},
		Figure{
			Name:    "prompt_tokens",
			Unit:    "tokens",
			Meaning: "the worker's prompt tokens",
			Scope:   Worker,
			Source:  Servers,
			Amount:  counted(engine.PromptTokens),
		},
		Figure{
			Name:    "output_tokens",
			Unit:    "tokens",
			Meaning: "the worker's output tokens",
			Scope:   Worker,
			Source:  Servers,
			Amount:  counted(engine.OutputTokens),
		},
		Figure{
			Name:    "load_share",
			Unit:    share,
			Meaning: "the worker's share of the output tokens of all workers of its role; for a prefill worker, of their prompt tokens",
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.LoadShare },
		},
		Figure{
			Name:    "preemptions",
			Unit:    "requests",
			Meaning: "the requests that workers took off their batch, to make room in the KV cache",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Amount:  func(f *Facts) stats.Amount { return f.Servers.Workers.Count(engine.Preemptions) },
		},
	)
}

func counted(signal engine.Signal) func(*Facts) stats.Amount {
	return func(f *Facts) stats.Amount { return f.Servers.Counted.Count(signal) }
}

func perSecond(count, unit string) Figure {
	return Figure{
		Name:    count + "_per_s",
		Unit:    unit,
		Meaning: "`" + count + "` over the window's length",
		Better:  Higher,
		Scope:   Deployment,
		Source:  Servers,
		Amount:  func(f *Facts) stats.Amount { return f.Amount(count).Per(f.DurationS) },
	}
}

// countingRequests returns the frontends for workers that count none, as those of llama.cpp.
func countingRequests(f *Facts) *stats.Total {
	if f.Servers.Counted.Count(engine.Requests).Known() || f.Servers.Counted.LeftOut(engine.Requests) {
		return f.Servers.Counted
	}
	return f.Servers.Frontend
}

// failedRequests never adds roles, since one request may fail at several. Only a frontend sees those that reach no worker.
func failedRequests(f *Facts) stats.Amount {
	const failed = engine.FailedRequests
	if atFrontends := f.Servers.Frontend.Count(failed); atFrontends.Known() || f.Servers.Frontend.LeftOut(failed) {
		return atFrontends
	}
	if f.Servers.Workers.LeftOut(failed) {
		return stats.Unknown()
	}

	atGenerating := f.Servers.Generating.Count(failed)
	atPrefill := f.Servers.Prefill.Count(failed)
	if atGenerating.Value >= atPrefill.Value { // false if either is unknown
		return atGenerating
	}
	return atPrefill.Or(atGenerating)
}
