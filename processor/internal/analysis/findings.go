// Package analysis draws conclusions from a Run: what stands out in it, and what limits each of its windows.
//
// A finding states what was seen, with its numbers. Those that follow from one window's or one worker's
// figures are rules in the reason table. The others are raised here, and their rows there state the thresholds.
// A limit is the one finding of a window that holds it back most; docs/details/limits.md has the rules.
package analysis

import (
	"fmt"
	"slices"
	"time"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Findings returns what stands out in a run, and what limits its windows. Neither list is nil.
//
// The findings that the limits tell come first, then those about a sweep, each window's others, and last those about few requests.
func Findings(r *run.Run) (findings []schema.Finding, limits []schema.Limit) {
	windows := examine(r)

	findings = []schema.Finding{}
	limits = []schema.Limit{}
	for _, group := range groupByLimit(windows) {
		limit := group.limit()
		limits = append(limits, limit)
		findings = append(findings, group.findings(limit)...)
	}
	findings = append(findings, sweepFindings(r, windows)...)

	for _, w := range windows {
		for _, seen := range w.seen {
			if !seen.toldByLimit {
				findings = append(findings, w.finding(seen.Problem))
			}
		}
	}
	if r.Inventory != nil {
		findings = append(findings, restartsOutsideWindows(r.Inventory.Servers)...)
	}

	for _, w := range windows {
		for _, seen := range w.fewRequests() {
			findings = append(findings, w.finding(seen))
		}
	}
	return findings, limits
}

// repeatedProblems returns the problems of the metrics that are shown as findings too.
func (w *examinedWindow) repeatedProblems() (seen []reason.Problem) {
	for _, problem := range w.Problems {
		if finding := reason.Of(problem.Code).ShownAs; finding != nil {
			problem.Code = finding.Code
			seen = append(seen, problem)
		}
	}
	return seen
}

// mismatch tells the first count that differs. Input tokens come last, since a chat template adds some to every request.
func (w *examinedWindow) mismatch() []reason.Problem {
	for _, count := range []string{"output_tokens", "requests", "prompt_tokens"} {
		if mismatch, found := w.Mismatch(count); found {
			return []reason.Problem{{Detail: reason.ClientServerMismatch.Detailf("%s", mismatch)}}
		}
	}
	return nil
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
