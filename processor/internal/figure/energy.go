package figure

import (
	"srtscope/internal/client"
	"srtscope/internal/maybe"
)

func init() {
	add(
		Figure{
			Name:    "total_gpu_energy_j",
			Unit:    "J",
			Meaning: "the integral of all GPUs' board power over the window",
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.Joules() },
		},
		Figure{
			Name:    "gpu_energy_j",
			Unit:    "J",
			Meaning: "the energy of the worker's GPUs; it is unknown if the worker shares a GPU with another",
			Scope:   Worker,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.Joules() },
		},
		Figure{
			Name:    "avg_total_gpu_power_w",
			Unit:    "W",
			Meaning: "the mean power of all GPUs together",
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.Joules() / f.DurationS },
		},
		Figure{
			Name:    "p75_total_gpu_power_w",
			Unit:    "W",
			Meaning: "the power of all GPUs together that is not exceeded for 75% of the time",
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.PowerQuantile(0.75) },
		},
		Figure{
			Name:    "p90_total_gpu_power_w",
			Unit:    "W",
			Meaning: "the power of all GPUs together that is not exceeded for 90% of the time",
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.PowerQuantile(0.9) },
		},
		Figure{
			Name:    "avg_power_w",
			Unit:    "W",
			Meaning: "the mean power per GPU; for a worker, it is unknown where the energy is an estimate and lacks `power_valid`",
			Scope:   Both,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.Joules() / f.DurationS / f.Energy.GPUs() },
		},
		Figure{
			Name:    "joules_per_successful_query",
			Unit:    "J/request",
			Meaning: "`total_gpu_energy_j` over `client_requests`",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.Joules() / validCount(f, "client_requests") },
		},
		Figure{
			Name:    "joules_per_input_token",
			Unit:    "J/token",
			Meaning: "`total_gpu_energy_j` over `client_input_tokens`",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.Joules() / validCount(f, "client_input_tokens") },
		},
		Figure{
			Name:    "joules_per_output_token",
			Unit:    "J/token",
			Meaning: "`total_gpu_energy_j` over `client_output_tokens`",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return f.Energy.Joules() / validCount(f, "client_output_tokens") },
		},
		Figure{
			Name:    "joules_per_total_token",
			Unit:    "J/token",
			Meaning: "`total_gpu_energy_j` over the client's input and output tokens together",
			Better:  Lower,
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 {
				tokens := validCount(f, "client_input_tokens") + validCount(f, "client_output_tokens")
				return f.Energy.Joules() / tokens
			},
		},
		Figure{
			Name:    "output_tokens_per_joule",
			Unit:    "tokens/J",
			Meaning: "the inverse of `joules_per_output_token`",
			Better:  Higher,
			Scope:   Deployment,
			Source:  Power,
			Formula: func(f *Facts) float64 { return 1 / f.Value("joules_per_output_token") },
		},
	)
}

// validCount returns one of the client's counts, if that is a positive whole number.
func validCount(f *Facts, name string) float64 {
	count := f.Value(name)
	if !client.IsCount(&count) {
		return maybe.Unknown
	}
	return count
}
