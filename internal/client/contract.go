package client

import (
	"encoding/json"
	"maps"
	"time"
)

// The power contract of srt-slurm and InferenceX takes a result in vLLM's shape, with these two keys added.
const (
	startKey = "benchmark_start_time_unix"
	endKey   = "benchmark_end_time_unix"
)

// contractResult reads whichever of the contract's keys an object has.
func contractResult(o object, zone *time.Location) Result {
	r := vllmResult(o, zone)
	r.StartUnix = o.number(startKey)
	r.EndUnix = o.number(endKey)
	return r
}

// contractNumbers returns the result's load, bounds and counts under the contract's keys.
func contractNumbers(r Result) map[string]float64 {
	numbers := map[string]float64{}
	for key, number := range map[string]*float64{
		"max_concurrency":     r.Concurrency,
		startKey:              r.StartUnix,
		endKey:                r.EndUnix,
		"duration":            r.DurationS,
		"completed":           r.Completed,
		"total_input_tokens":  r.InputTokens,
		"total_output_tokens": r.OutputTokens,
	} {
		if number != nil {
			numbers[key] = *number
		}
	}
	return numbers
}

func sameContractNumbers(a, b Result) bool {
	return maps.Equal(contractNumbers(a), contractNumbers(b))
}

// MarshalJSON writes the result in the contract's shape.
func (r Result) MarshalJSON() ([]byte, error) {
	numbers := contractNumbers(r)
	maps.Copy(numbers, r.LatencyMS)
	return json.Marshal(numbers)
}
