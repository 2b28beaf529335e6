package client

import (
	"encoding/json"
	"maps"
)

// The power contract of srt-slurm and InferenceX takes a result in vLLM's shape, with these two keys added.
const (
	startKey = "benchmark_start_time_unix"
	endKey   = "benchmark_end_time_unix"
)

// contractSummary reads whichever of the contract's keys a run has.
func contractSummary(run *run) Result {
	r := vllmSummary(run)
	r.StartUnix = run.number(startKey)
	r.EndUnix = run.number(endKey)
	return r
}

// readContract is contractSummary with the requests.
func readContract(run *run) (Result, error) {
	r := contractSummary(run)
	settleColumns(run, &r, MonotonicClock)
	return r, nil
}

// takeContractOptions takes only listed options, since any other text of an unknown client may be anything.
func takeContractOptions(run *run, own, _ options) {
	own.take(run.object, vllmOptions)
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

// ContractLatencies returns the latencies that the contract has keys for. It is never nil.
func (r *Result) ContractLatencies() map[string]float64 {
	ms := map[string]float64{}
	for _, latency := range latencies {
		for _, statistic := range statistics {
			key := latencyKey(latency, statistic)
			if value, known := r.LatencyMS[key]; known {
				ms[key] = value
			}
		}
	}
	return ms
}

// ContractJSON returns the result in the contract's shape.
func (r *Result) ContractJSON() ([]byte, error) {
	numbers := contractNumbers(*r)
	maps.Copy(numbers, r.LatencyMS)
	if r.Failed != nil {
		numbers["failed"] = *r.Failed
	}
	return json.Marshal(numbers)
}
