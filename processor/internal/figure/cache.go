package figure

import (
	"srtscope/internal/engine"
	"srtscope/processor/internal/stats"
)

func init() {
	add(
		Figure{
			Name:    "cache_hit_rate",
			Unit:    share,
			Meaning: "the share of the prompts that was found in the prefix cache, on the workers that compute prompts",
			Better:  Higher,
			Scope:   Both,
			Source:  Servers,
			Amount:  cacheHitRate,
		},
		Figure{
			Name:    "cached_tokens",
			Unit:    "tokens",
			Meaning: "the prompt tokens that the worker found in its prefix cache",
			Scope:   Worker,
			Source:  Servers,
			Amount:  cachedTokens,
			Most:    func(f *Facts) float64 { return f.Amount("prompt_tokens").High },
		},
	)
}

func cacheHitRate(f *Facts) stats.Amount {
	for _, servers := range []*stats.Total{f.Servers.Prefill, f.Servers.Generating, f.Servers.Frontend} {
		if rate := servers.Ratio(engine.CacheHitRate); rate.Known() || servers.LeftOut(engine.CacheHitRate) {
			return rate
		}
	}
	return stats.Unknown()
}

// cachedTokens allows for an engine that looks a waiting request up several times, and counts its hits each time.
func cachedTokens(f *Facts) stats.Amount {
	hits := f.Servers.Counted.Count(engine.CachedTokens)
	lookups := f.Servers.Counted.Divisor(engine.CacheHitRate)
	prompt := f.Amount("prompt_tokens")
	if !(lookups.Value > prompt.Value) {
		return hits
	}

	// Any of the lookups that were repeated may have been a hit.
	repeated := lookups.Minus(prompt)
	return stats.Amount{
		Value: hits.Value * prompt.Value / lookups.Value,
		Low:   max(0, hits.Low-repeated.High),
		High:  hits.High,
	}
}
