package client

import (
	"cmp"
	"slices"
)

func init() {
	register(generator{
		id:         "sglang",
		name:       "SGLang `bench_serving`",
		sign:       "`total_output_tokens_retokenized`, or a statistic of `e2e_latency`",
		bounds:     "Inferred",
		requests:   "With `--output-details`, which also tells the failures. No start times",
		recognizes: isSGLang,
		read:       readSGLang,
	})
}

const sglangEndToEnd = "_e2e_latency_ms"

func isSGLang(run *run) bool {
	hasStatistic := func(statistic Statistic) bool { return run.has(string(statistic) + sglangEndToEnd) }
	return run.has("total_output_tokens_retokenized") || slices.ContainsFunc(statistics, hasStatistic)
}

// readSGLang reads vLLM's keys, of which SGLang renames two, and bounds if someone has added them.
func readSGLang(run *run) (Result, error) {
	r, err := readContract(run)
	r.readLatencyKeys(run.object, EndToEnd, sglangEndToEnd)
	r.TotalTokensPerS = cmp.Or(run.number("total_throughput"), r.TotalTokensPerS)

	// server_info also holds the server's keys, so nothing else is taken from it.
	server := run.child("server_info")
	r.Model = cmp.Or(server.text("served_model_name"), server.text("model_path"), r.Model)
	return r, err
}
