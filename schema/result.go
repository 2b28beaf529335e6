package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

// Result is what a benchmark client reports about one run. What it does not give is nil.
type Result struct {
	Concurrency        *float64
	StartUnix, EndUnix *float64
	DurationS          *float64

	Completed, InputTokens, OutputTokens *float64
	// LatencyMS is keyed as `vllm bench serve` does: median_ttft_ms, p99_tpot_ms, mean_e2el_ms.
	LatencyMS map[string]float64

	// AIPerf is set if the figures were converted from AIPerf's export.
	AIPerf bool
	// LoadConcurrency is AIPerf's setting, which some of its modes do not follow.
	LoadConcurrency *float64
	// SavedAt is when the client says it wrote the result.
	SavedAt *time.Time
}

// HasBounds reports whether the client gave its wall-clock start and end.
func (r *Result) HasBounds() bool { return r.StartUnix != nil && r.EndUnix != nil }

// CountsValid reports whether the requests and both token counts are positive whole numbers.
func (r *Result) CountsValid() bool {
	whole := func(v *float64) bool { return v != nil && *v > 0 && *v == math.Trunc(*v) }
	return whole(r.Completed) && whole(r.InputTokens) && whole(r.OutputTokens)
}

func (r *Result) contractKeys() map[string]**float64 {
	return map[string]**float64{
		"max_concurrency": &r.Concurrency, "duration": &r.DurationS,
		"benchmark_start_time_unix": &r.StartUnix, "benchmark_end_time_unix": &r.EndUnix,
		"completed": &r.Completed, "total_input_tokens": &r.InputTokens, "total_output_tokens": &r.OutputTokens,
	}
}

// MarshalJSON writes the result in the contract's shape.
func (r Result) MarshalJSON() ([]byte, error) {
	keys := map[string]float64{}
	for key, value := range r.contractKeys() {
		if *value != nil {
			keys[key] = **value
		}
	}
	for key, value := range r.LatencyMS {
		keys[key] = value
	}
	return json.Marshal(keys)
}

// ParseResults reads a client's file: one JSON object or, as SGLang appends
// them, several. zone is that of times written without one.
func ParseResults(data []byte, zone *time.Location) ([]Result, error) {
	var results []Result
	data = NullNonFinite(data)
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var keys object
		err := decoder.Decode(&keys)
		if errors.Is(err, io.EOF) && len(results) > 0 {
			return results, nil
		}
		if err != nil {
			at := decoder.InputOffset()
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				at = min(syntax.Offset, int64(len(data)))
			}
			return nil, fmt.Errorf("line %d: %w: expected the JSON object that the client writes", 1+bytes.Count(data[:at], []byte("\n")), err)
		}
		result, err := keys.result(zone)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
}

// ResultFor picks, of several results, the last one of the given concurrency, else the last.
func ResultFor(results []Result, concurrency int) *Result {
	for i := len(results) - 1; i >= 0; i-- {
		if c := results[i].Concurrency; c != nil && *c == float64(concurrency) {
			return &results[i]
		}
	}
	return &results[len(results)-1]
}

// NullNonFinite replaces the NaN and Infinity that Python writes into JSON by null.
func NullNonFinite(data []byte) []byte {
	if !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) {
		return data
	}
	out, quoted := make([]byte, 0, len(data)), false
	for len(data) > 0 {
		size, text := 1, data[:1]
		switch c := data[0]; {
		case c == '\\' && len(data) > 1:
			size, text = 2, data[:2]
		case c == '"':
			quoted = !quoted
		case !quoted && (c == 'N' || c == 'I' || c == '-'):
			for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
				if bytes.HasPrefix(data, []byte(word)) {
					size, text = len(word), []byte("null")
				}
			}
		}
		out, data = append(out, text...), data[size:]
	}
	return out
}
