package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func TestAFindingIsToldOnceForEachWorker(t *testing.T) {
	summary := &schema.Summary{}
	for _, name := range []string{"c=4", "c=8", "c=16"} {
		summary.Windows = append(summary.Windows, schema.WindowRow{Bounds: schema.Bounds{WindowID: &name}, Name: name})
	}
	add := func(code, window, worker, message string) {
		summary.Findings = append(summary.Findings, schema.Finding{Code: code, WindowID: &window, Worker: &worker, Message: message})
	}
	add("batch_limit", "c=16", "agg-0", "A limit tells this.")
	summary.Findings[0].InLimits = true
	add("still_scaling", "c=8", "", "One sweep.")
	add("still_scaling", "c=16", "", "Another sweep.")
	add("gpu_throttled", "c=4", "agg-0", "GPU 0 at 4.")
	add("gpu_throttled", "c=4", "agg-0", "GPU 1 at 4.")
	add("gpu_throttled", "c=8", "agg-0", "GPU 0 at 8.")
	add("gpu_throttled", "c=8", "agg-0", "GPU 1 at 8.")
	add("gpu_throttled", "c=8", "agg-1", "GPU 2 at 8.")
	add("coverage_gap", "c=16", "agg-0", "A warning tells this.")

	assert.Equal(t, []string{"One sweep.", "Another sweep.", "GPU 0 at 4; likewise in c=8.", "GPU 1 at 4.", "GPU 2 at 8."}, findingLines(summary))
}

func TestAWarningThatRunsShareIsToldOnce(t *testing.T) {
	var warnings sharedWarnings
	warnings.add("a", []string{"only here", "agg-0 at http://n1:80 lost 3 of 9 scrapes", "c=4: old readings (power_readings_stale)"})
	warnings.add("b", []string{"agg-1 at http://n2:80 lost 5 of 7 scrapes", "c=4: old readings (power_readings_stale)"})
	warnings.add("c", []string{"c=4: old readings (power_readings_stale)"})

	assert.Equal(t, []string{
		"a, b, c: c=4: old readings (power_readings_stale)",
		"a: agg-0 at http://n1:80 lost 3 of 9 scrapes; there is one like it for b",
		"a: only here",
	}, warnings.lines())
}
