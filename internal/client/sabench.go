package client

import (
	"path/filepath"
	"strings"
)

// sa-bench writes the keys of an old vLLM client, so only its file's name or its backend tells it apart.
func init() {
	register(generator{
		id:       "sa-bench",
		name:     "srt-slurm's sa-bench",
		sign:     "`best_of`, with the backend `dynamo` or a file named `results_concurrency_*`",
		bounds:   "Inferred",
		requests: "Always. No start times",
		order:    2,
		recognizes: func(run *run) bool {
			named := strings.HasPrefix(filepath.Base(run.path), "results_concurrency_")
			return run.has("best_of") && (named || run.text("backend") == "dynamo")
		},
		read:    readContract,
		options: takeVLLMOptions,
	})
}
