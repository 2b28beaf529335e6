package client

import (
	"path/filepath"
	"slices"
)

// notRuns has the names of the files that clients write beside their results.
var notRuns = []string{
	// vLLM
	"*.pytorch.json", "summary.csv",
	// AIPerf
	"*_timeslices.*", "*_aggregate.*", "*_collated.*", "inputs.json", "profile_export_aiperf.csv", "profile_export_raw.jsonl",
	"*gpu_telemetry*.jsonl", "*server_metrics_export.*",
}

// WithoutNeighbours takes the files that a glob matched, and drops those that hold no run, or a part of another's.
// If that would leave none, the user has named such a file on purpose, and all are kept.
func WithoutNeighbours(paths []string) []string {
	matched := map[string]bool{}
	isRecords := map[string]bool{}
	for _, path := range paths {
		matched[path] = true
		if filepath.Base(path) == "profile_export_aiperf.json" {
			isRecords[recordsBeside(path)] = true
		}
	}

	runs := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return hasNameOfNoRun(path) || isRecords[path] || matched[wholeOfPhase(path)]
	})
	if len(runs) == 0 {
		return paths
	}
	return runs
}

func hasNameOfNoRun(path string) bool {
	return slices.ContainsFunc(notRuns, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, filepath.Base(path)) // the patterns are sound
		return matches
	})
}

// wholeOfPhase returns the file of which AIPerf's phases/NAME/FILE repeats a part, or "".
func wholeOfPhase(path string) string {
	phases := filepath.Dir(filepath.Dir(path))
	if filepath.Base(phases) != "phases" {
		return ""
	}
	return filepath.Join(filepath.Dir(phases), filepath.Base(path))
}
