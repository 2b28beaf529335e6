package client

// InferenceX's client descends from vLLM's, and the power contract was written for its result.
func init() {
	register(generator{
		id:       "inferencex",
		name:     "InferenceX `benchmark_serving`",
		sign:     "`" + startKey + "` and `model_id`",
		bounds:   "Exact",
		requests: "Lengths always; latencies with `--save-detailed`. No start times",
		order:    1,
		recognizes: func(run *run) bool {
			return run.has(startKey) && run.has("model_id")
		},
		read:    readContract,
		options: takeVLLMOptions,
	})
}
