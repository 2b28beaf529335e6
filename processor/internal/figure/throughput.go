package figure

import (
	"srtscope/processor/internal/stats"
)

func init() {
	add(
		Figure{
			Name: "output_tokens_per_s",
			Unit: "tokens/s",
			Meaning: "the output tokens per second, as the client counted them or, if it did not, as the servers did; a worker's figure is " +
				"its own count",
			Better: Higher,
			Scope:  Both,
			Source: ClientElseServers,
			Amount: outputTokensPerS,
		},
		Figure{
			Name:    "output_tokens_per_s_per_gpu",
			Unit:    "tokens/s",
			Meaning: "`output_tokens_per_s` over `gpus`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  ClientElseServers,
			Amount:  func(f *Facts) stats.Amount { return outputTokensPerS(f).Per(f.GPUs.Count) },
		},
		Figure{
			Name:    "output_tokens_per_s_per_user",
			Unit:    "tokens/s",
			Meaning: "`output_tokens_per_s` divided by the concurrency; for the speed of one reply, see `interactivity_tokens_per_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  ClientElseServers,
			Amount:  func(f *Facts) stats.Amount { return outputTokensPerS(f).Per(f.Concurrency) },
		},
	)
}

func outputTokensPerS(f *Facts) stats.Amount {
	return f.Amount("client_output_tokens_per_s").Or(f.Amount("server_output_tokens_per_s"))
}
