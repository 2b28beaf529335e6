package client

import "time"

func init() {
	register(generator{
		name:   "`vllm bench serve`, sa-bench, TensorRT-LLM",
		sign:   "`model_id`",
		bounds: "Inferred",
		order:  2,
		recognizes: func(o object) bool {
			return o.has("model_id")
		},
		read: func(o object, zone *time.Location) (Result, error) {
			return vllmResult(o, zone), nil
		},
	})
}

// vllmDate is the layout of the time at which the result was saved. It is local, and names no zone.
const vllmDate = "20060102-150405"

func vllmResult(o object, zone *time.Location) Result {
	r := Result{
		Concurrency:  o.number("max_concurrency"),
		DurationS:    o.number("duration"),
		Completed:    o.number("completed"),
		InputTokens:  o.number("total_input_tokens"),
		OutputTokens: o.number("total_output_tokens"),
		LatencyMS:    map[string]float64{},
	}

	for _, latency := range latencies {
		for _, statistic := range statistics {
			r.SetLatencyMS(latency, statistic, o.number(latencyKey(latency, statistic)))
		}
	}

	if saved, err := time.ParseInLocation(vllmDate, o.text("date"), zone); err == nil {
		r.SavedAt = &saved
	}
	return r
}
