package figure

import (
	"srtscope/internal/maybe"
)

func init() {
	add(
		Figure{
			Name:    "output_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "the client's rate of output tokens, else the servers'; of a worker, its own",
			Better:  Higher,
			Scope:   Both,
			Source:  ClientElseServers,
			Formula: outputTokensPerS,
		},
		Figure{
			Name:    "output_tokens_per_s_per_gpu",
			Unit:    "tokens/s",
			Meaning: "`output_tokens_per_s` over `gpus`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  ClientElseServers,
			Formula: func(f *Facts) float64 { return outputTokensPerS(f) / f.GPUs.Count },
		},
		Figure{
			Name:    "output_tokens_per_s_per_user",
			Unit:    "tokens/s",
			Meaning: "`output_tokens_per_s` over the concurrency",
			Better:  Higher,
			Scope:   Deployment,
			Source:  ClientElseServers,
			Formula: func(f *Facts) float64 { return outputTokensPerS(f) / f.Concurrency },
		},
	)
}

func outputTokensPerS(f *Facts) float64 {
	return maybe.Or(f.Value("client_output_tokens_per_s"), f.Value("server_output_tokens_per_s"))
}
