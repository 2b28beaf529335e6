package schema

import (
	"time"

	"srtscope/internal/client"
)

// Result is what a benchmark client reports about one run. What it does not give is nil.
type Result struct {
	Concurrency        *float64
	StartUnix, EndUnix *float64
	DurationS          *float64

	Completed, InputTokens, OutputTokens *float64
	// LatencyMS is keyed as `vllm bench serve` does: median_ttft_ms, p99_tpot_ms, mean_e2el_ms.
	LatencyMS map[string]float64

	// AIPerf is set if the figures were converted from another shape than the contract's, such as AIPerf's export.
	AIPerf bool
	// LoadConcurrency is AIPerf's setting, which some of its modes do not follow.
	LoadConcurrency *float64
	// SavedAt is when the client says it wrote the result.
	SavedAt *time.Time
}

func wrapResult(r client.Result) Result {
	return Result{
		Concurrency:     r.Concurrency,
		StartUnix:       r.StartUnix,
		EndUnix:         r.EndUnix,
		DurationS:       r.DurationS,
		Completed:       r.Completed,
		InputTokens:     r.InputTokens,
		OutputTokens:    r.OutputTokens,
		LatencyMS:       r.ContractLatencies(),
		AIPerf:          r.Converted,
		LoadConcurrency: r.ConfiguredConcurrency,
		SavedAt:         r.SavedAt,
	}
}

// contractPart returns the fields that the power contract has keys for.
func (r *Result) contractPart() *client.Result {
	return &client.Result{
		Concurrency:  r.Concurrency,
		StartUnix:    r.StartUnix,
		EndUnix:      r.EndUnix,
		DurationS:    r.DurationS,
		Completed:    r.Completed,
		InputTokens:  r.InputTokens,
		OutputTokens: r.OutputTokens,
		LatencyMS:    r.LatencyMS,
	}
}

// HasBounds reports whether the client gave its wall-clock start and end.
func (r *Result) HasBounds() bool { return r.contractPart().HasBounds() }

// CountsValid reports whether the requests and both token counts are positive whole numbers.
func (r *Result) CountsValid() bool { return r.contractPart().CountsValid() }

// MarshalJSON writes the result in the contract's shape.
func (r Result) MarshalJSON() ([]byte, error) { return r.contractPart().ContractJSON() }

// ParseResults reads a client's file: one JSON object or, as SGLang appends
// them, several. zone is that of times written without one.
func ParseResults(data []byte, zone *time.Location) ([]Result, error) {
	parsed, err := client.Parse(data, zone)
	if err != nil {
		return nil, err
	}

	results := make([]Result, len(parsed))
	for i, r := range parsed {
		results[i] = wrapResult(r)
	}
	return results, nil
}

// ResultFor picks, of several results, the last one of the given concurrency, else the last.
func ResultFor(results []Result, concurrency int) *Result {
	parts := make([]client.Result, len(results))
	for i := range results {
		parts[i] = *results[i].contractPart()
	}
	return &results[client.IndexFor(parts, concurrency)]
}

// NullNonFinite replaces the NaN and Infinity that Python writes into JSON by null.
func NullNonFinite(data []byte) []byte { return client.NullNonFinite(data) }
