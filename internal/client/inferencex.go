package client

import "time"

// InferenceX's client descends from vLLM's, and the power contract was written for its result.
func init() {
	register(generator{
		name:   "InferenceX `benchmark_serving`",
		sign:   "`" + startKey + "`",
		bounds: "From the result",
		order:  1,
		recognizes: func(o object) bool {
			return o.has(startKey) || o.has(endKey)
		},
		read: func(o object, zone *time.Location) (Result, error) {
			return contractResult(o, zone), nil
		},
	})
}
