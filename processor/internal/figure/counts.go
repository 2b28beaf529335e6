package figure

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/stats"
)

func init() {
	add(
		Figure{
			Name:    "server_requests",
			Unit:    "requests",
			Meaning: "the requests that ended, counted at the role in `server_level`",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Value(engine.Requests) },
		},
		Figure{
			Name:    "server_prompt_tokens",
			Unit:    "tokens",
			Meaning: "the prompt tokens, counted at the role in `server_level`",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Value(engine.PromptTokens) },
		},
		Figure{
			Name:    "server_output_tokens",
			Unit:    "tokens",
			Meaning: "the output tokens, counted at the role in `server_level`",
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Value(engine.OutputTokens) },
		},
		Figure{
			Name:    "server_requests_per_s",
			Unit:    "requests/s",
			Meaning: "`server_requests` over the window's length",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Value("server_requests") / f.DurationS },
		},
		Figure{
			Name:    "server_prompt_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "`server_prompt_tokens` over the window's length",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Value("server_prompt_tokens") / f.DurationS },
		},
		Figure{
			Name:    "server_output_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "`server_output_tokens` over the window's length",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Value("server_output_tokens") / f.DurationS },
		},
		Figure{
			Name:    "requests",
			Unit:    "requests",
			Meaning: "the requests that ended at the worker",
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Value(engine.Requests) },
		},
		Figure{
			Name:    "prompt_tokens",
			Unit:    "tokens",
			Meaning: "the worker's prompt tokens",
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Value(engine.PromptTokens) },
		},
		Figure{
			Name:    "cached_tokens",
			Unit:    "tokens",
			Meaning: "the prompt tokens that the worker found in its prefix cache",
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Value(engine.CachedTokens) },
		},
		Figure{
			Name:    "output_tokens",
			Unit:    "tokens",
			Meaning: "the worker's output tokens",
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Value(engine.OutputTokens) },
		},
		Figure{
			Name:    "load_share",
			Unit:    "share",
			Meaning: "the worker's part of its role's output tokens; for prefill, of its prompt tokens",
			Scope:   Worker,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.LoadShare },
		},
		Figure{
			Name:    "cache_hit_rate",
			Unit:    "share",
			Meaning: "cached over prompt tokens, at the role that computes prompts",
			Better:  Higher,
			Scope:   Both,
			Source:  Servers,
			Formula: cacheHitRate,
		},
		Figure{
			Name:    "preemptions",
			Unit:    "requests",
			Meaning: "the requests that workers took off their batch, to make room in the KV cache",
			Better:  Lower,
			Scope:   Both,
			Source:  Servers,
			Formula: func(f *Facts) float64 { return f.Servers.Workers.Value(engine.Preemptions) },
		},
	)
}

func cacheHitRate(f *Facts) float64 {
	for _, servers := range []*stats.Total{f.Servers.Prefill, f.Servers.Generating, f.Servers.Frontend} {
		rate := servers.Value(engine.CachedTokens) / servers.Value(engine.PromptTokens)
		if maybe.Known(rate) {
			return rate
		}
	}
	return maybe.Unknown
}
