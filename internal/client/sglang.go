package client

import (
	"slices"
	"time"
)

func init() {
	register(generator{
		name:       "SGLang `bench_serving`",
		sign:       "`mean_e2e_latency_ms`, or another statistic of it",
		bounds:     "Inferred",
		recognizes: isSGLang,
		read:       readSGLang,
	})
}

func sglangEndToEndKey(statistic Statistic) string {
	return string(statistic) + "_e2e_latency_ms"
}

func isSGLang(o object) bool {
	return slices.ContainsFunc(statistics, func(statistic Statistic) bool {
		return o.has(sglangEndToEndKey(statistic))
	})
}

// readSGLang reads vLLM's keys, of which SGLang renames one, and bounds if someone has added them.
func readSGLang(o object, zone *time.Location) (Result, error) {
	r := contractResult(o, zone)
	for _, statistic := range statistics {
		r.SetLatencyMS(EndToEnd, statistic, o.number(sglangEndToEndKey(statistic)))
	}
	return r, nil
}
