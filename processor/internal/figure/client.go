package figure

import (
	"srtscope/internal/maybe"
)

func init() {
	add(
		Figure{
			Name:    "client_duration_s",
			Unit:    "s",
			Meaning: "the length of the run, by the client's clock",
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return maybe.Of(f.Result.DurationS) },
		},
		Figure{
			Name:    "client_requests",
			Unit:    "requests",
			Meaning: "the requests that succeeded",
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return maybe.Of(f.Result.Completed) },
		},
		Figure{
			Name:    "client_input_tokens",
			Unit:    "tokens",
			Meaning: "the input tokens of the requests that succeeded",
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return maybe.Of(f.Result.InputTokens) },
		},
		Figure{
			Name:    "client_output_tokens",
			Unit:    "tokens",
			Meaning: "the output tokens of the requests that succeeded",
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return maybe.Of(f.Result.OutputTokens) },
		},
		Figure{
			Name:    "client_requests_per_s",
			Unit:    "requests/s",
			Meaning: "`client_requests` over `client_duration_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return f.Value("client_requests") / f.Value("client_duration_s") },
		},
		Figure{
			Name:    "client_output_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "`client_output_tokens` over `client_duration_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return f.Value("client_output_tokens") / f.Value("client_duration_s") },
		},
		Figure{
			Name:    "client_total_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "input and output tokens together, over `client_duration_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 {
				tokens := f.Value("client_input_tokens") + f.Value("client_output_tokens")
				return tokens / f.Value("client_duration_s")
			},
		},
	)
}
