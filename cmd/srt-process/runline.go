package main

import (
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// These give the cells of a run's line in the overview.

// verdict counts the windows of which something is not valid, and the warnings.
func verdict(s *schema.Summary) string {
	faulty := 0
	for _, row := range s.Windows {
		if windowStatus(row, s) != statusValid {
			faulty++
		}
	}

	text := statusValid
	switch {
	case len(s.Windows) == 0:
		text = "no windows"
	case faulty > 0:
		text = fmt.Sprintf("%d INVALID", faulty)
	}
	if len(s.Warnings) > 0 {
		text += ", " + reason.HowMany(len(s.Warnings), "warning")
	}
	return text
}

// point is the valid repeats of one load.
type point struct {
	id      string
	windows []schema.WindowRow
	sum     float64 // of their throughputs
}

func (p *point) throughput() float64 { return p.sum / float64(len(p.windows)) }

// String takes nil.
func (p *point) String() string {
	if p == nil {
		return "-"
	}
	return cli.Number(new(p.throughput())) + " at " + p.id
}

// bestPoint returns the one with the most output tokens a second, or nil.
func bestPoint(s *schema.Summary) (best *point) {
	var points []*point
	byID := map[string]*point{}
	for _, row := range s.Windows {
		if !row.Valid || row.PointID == nil || !hasSoundThroughput(row) {
			continue
		}

		p := byID[*row.PointID]
		if p == nil {
			p = &point{id: *row.PointID}
			byID[p.id] = p
			points = append(points, p)
		}
		p.windows = append(p.windows, row)
		p.sum += *row.OutputTokensPerS
	}

	for _, p := range points {
		if best == nil || p.throughput() > best.throughput() {
			best = p
		}
	}
	return best
}

func hasSoundThroughput(row schema.WindowRow) bool {
	if row.ClientOutputTokensPerS == nil {
		return row.OutputTokensPerS != nil && row.MetricsValid
	}
	return row.OutputTokensPerS != nil && len(reason.With(reason.Invalidates, reason.Client, row.Warnings)) == 0
}

// limitOfRun is that of the best point. If that has none, it is that of the last window with one.
func limitOfRun(s *schema.Summary, best *point) string {
	if best == nil {
		return "-"
	}

	hasLimit := func(row schema.WindowRow) bool { return row.LeadingLimit != nil }
	if i := slices.IndexFunc(best.windows, hasLimit); i >= 0 {
		return limitName(s, best.windows[i])
	}
	for _, row := range slices.Backward(s.Windows) {
		if hasLimit(row) {
			return limitName(s, row) + " at " + row.Name
		}
	}

	isScaling := func(f schema.Finding) bool { return f.Code == reason.StillScaling.Code }
	told, found := limitOfWindow(s, best.windows[0])
	switch {
	case len(told.Workers) > 0:
		return "unexplained queue"
	case slices.ContainsFunc(s.Findings, isScaling):
		return "still scaling"
	case found && !told.LacksEvidence:
		return "none shown"
	}
	return "unknown"
}

func limitOfWindow(s *schema.Summary, row schema.WindowRow) (limit schema.Limit, found bool) {
	for _, limit := range s.Limits {
		if row.WindowID != nil && slices.Contains(limit.WindowIDs, *row.WindowID) {
			return limit, true
		}
	}
	return limit, false
}

// limitName gives a worker's own name.
func limitName(s *schema.Summary, row schema.WindowRow) string {
	switch *row.LeadingLimit {
	case schema.LimitKVCache:
		return "KV cache"
	case schema.LimitPowerCap:
		return "power cap"
	case schema.LimitWorker:
		limit, _ := limitOfWindow(s, row)
		return strings.TrimSpace("worker " + reason.ListNamesUpTo(limit.Workers, 1))
	}
	return *row.LeadingLimit
}
