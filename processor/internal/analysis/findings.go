// Package analysis draws conclusions from Runs: what stands out in one, and how two compare.
//
// A finding states what was seen, with its numbers, and claims no cause. Those
// that follow from one window's or one worker's figures are rules in the reason
// table. The others are raised here, and their rows there state the thresholds.
package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

const (
	minThrottledShare = 0.10
	// Counts may differ by what the scrapes at the bounds can explain, and this share.
	mismatchShare = 0.02
)

// Findings returns what stands out in a run. It is never nil.
func Findings(r *run.Run) []schema.Finding {
	findings := append([]schema.Finding{}, plateaus(r)...)

	for _, w := range r.Windows {
		for _, seen := range slices.Concat(repeatedProblems(w), mismatch(w), w.Apply(reason.Findings), imbalances(w), throttling(w)) {
			findings = append(findings, inWindow(w, seen))
		}
	}

	if r.Inventory != nil {
		findings = append(findings, restartsOutsideWindows(r.Inventory.Servers)...)
	}
	return findings
}

// inWindow makes a sentence of what was seen in a window.
func inWindow(w *run.MeasuredWindow, seen reason.Problem) schema.Finding {
	place := "In window " + w.Name
	if w.Concurrency != nil && w.Name == w.Label() {
		place = fmt.Sprintf("At concurrency %d", *w.Concurrency)
	}

	finding := schema.Finding{
		Code:        seen.Code,
		WindowID:    w.WindowID,
		Concurrency: w.Concurrency,
		Message:     place + ", " + seen.Message + ".",
	}
	if seen.Worker != "" {
		finding.Worker = &seen.Worker
	}
	return finding
}

// repeatedProblems returns the problems of the metrics that are shown as findings too.
func repeatedProblems(w *run.MeasuredWindow) (seen []reason.Problem) {
	for _, problem := range w.Problems {
		if finding := reason.Of(problem.Code).ShownAs; finding != nil {
			problem.Code = finding.Code
			seen = append(seen, problem)
		}
	}
	return seen
}

func mismatch(w *run.MeasuredWindow) []reason.Problem {
	if !w.Valid || !w.MetricsValid { // the difference would only repeat that
		return nil
	}

	for _, count := range []string{"output_tokens", "requests"} {
		client := w.Figures.Value("client_" + count)
		difference := w.Figures.Value(count + "_diff")
		tolerance := w.Figures.Value(count + "_tolerance")
		withinBounds := w.Figures.Low(count+"_diff") <= 0 && w.Figures.High(count+"_diff") >= 0
		if withinBounds || !(math.Abs(difference) > tolerance+mismatchShare*client) {
			continue
		}

		detail := reason.ClientServerMismatch.Detailf(
			"the servers (%s) counted %.0f %s and the client %.0f: "+
				"a difference of %+.0f, of which the scrapes at the bounds can explain %.0f",
			*cmp.Or(w.ServerLevel, new(schema.RoleFrontend)), client+difference, strings.ReplaceAll(count, "_", " "), client, difference, tolerance)
		return []reason.Problem{{Detail: detail}}
	}
	return nil
}

func throttling(w *run.MeasuredWindow) (seen []reason.Problem) {
	for _, gpu := range w.Throttled {
		if gpu.Share < minThrottledShare {
			continue
		}

		name := gpu.GPU
		if gpu.Worker != "" {
			name += " (" + gpu.Worker + ")"
		}
		detail := reason.GPUThrottled.Detailf("%s was slowed by %s in %.0f%% of its readings",
			name, strings.Join(gpu.By, " and "), 100*gpu.Share)
		seen = append(seen, reason.Problem{Detail: detail, Worker: gpu.Worker})
	}
	return seen
}

// restartsOutsideWindows returns the first of each server. Those inside a window are among its problems.
func restartsOutsideWindows(servers []run.Server) (findings []schema.Finding) {
	for _, server := range servers {
		first := slices.IndexFunc(server.Restarts, func(r run.Restart) bool { return !r.InWindow })
		if first < 0 {
			continue
		}

		at := time.Unix(0, server.Restarts[first].TimestampNS).UTC().Format(time.DateTime)
		_, worker := server.Name()
		findings = append(findings, schema.Finding{
			Code:    reason.Restart.Code,
			Worker:  &worker,
			Message: fmt.Sprintf("%s restarted outside any window: its counters fell at %s UTC.", worker, at),
		})
	}
	return findings
}
