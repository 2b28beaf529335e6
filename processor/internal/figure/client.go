package figure

import "srtscope/internal/maybe"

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
			Name:    "client_failed_requests",
			Unit:    "requests",
			Meaning: "the requests that failed",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return maybe.Of(f.Result.Failed) },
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
			Meaning: "the rate in the client's result or, if that has none, `client_requests` divided by `client_duration_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return clientRate(f, f.Result.RequestsPerS, f.Value("client_requests")) },
		},
		Figure{
			Name:    "client_output_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "the rate in the client's result or, if that has none, `client_output_tokens` divided by `client_duration_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 {
				return clientRate(f, f.Result.OutputTokensPerS, f.Value("client_output_tokens"))
			},
		},
		Figure{
			Name:    "client_total_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "the rate in the client's result or, if that has none, input and output tokens together divided by `client_duration_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 {
				tokens := f.Value("client_input_tokens") + f.Value("client_output_tokens")
				return clientRate(f, f.Result.TotalTokensPerS, tokens)
			},
		},
		Figure{
			Name: "goodput_requests_per_s",
			Unit: "requests/s",
			Meaning: "the requests per second that succeeded within every latency limit of `--goodput`; without that flag, the goodput in " +
				"the client's result",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: goodput,
		},
		Figure{
			Name:    "interactivity_tokens_per_s",
			Unit:    "tokens/s",
			Meaning: "the speed at which one user gets a reply: 1 over `client_tpot_p50_s`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return 1 / f.Value("client_tpot_p50_s") },

			Percentile:  50,
			FromColumns: func(column func(string) float64) float64 { return 1 / column("client_tpot_p50_s") },
		},
	)
}

func clientRate(f *Facts, own *float64, count float64) float64 {
	return maybe.Or(maybe.Of(own), count/f.Value("client_duration_s"))
}

// goodput is a share of the client's rate, so that both are taken over the same time.
func goodput(f *Facts) float64 {
	switch {
	case f.Good == nil:
		return maybe.Of(f.Result.GoodputPerS)
	case *f.Good == 0:
		return 0
	}
	return f.Value("client_requests_per_s") * *f.Good / f.Value("client_requests")
}
