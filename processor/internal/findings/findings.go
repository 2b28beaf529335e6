// Package findings says what stands out in a run. A finding states what was
// seen, with its numbers, and claims no cause. docs/report.md lists the thresholds.
package findings

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/answer"
	"srtscope/processor/internal/load"
	"srtscope/schema"
)

// Codes of findings. A queue's is the role and "_queue".
const (
	Plateau         = "throughput_plateau"
	KVFull          = "kv_cache_full"
	IdleWorker      = "idle_worker"
	LaggingWorker   = "lagging_worker"
	StalledFrontend = "frontend_stalled"
	ThrottledGPU    = "gpu_throttled"
	Restart         = "restart"
	CoverageGap     = "coverage_gap"
	Disagreement    = "client_server_mismatch"
)

const (
	// Throughput has stopped growing when no higher concurrency adds 10%, or,
	// for a small step in concurrency, a quarter of what linear growth would.
	plateauGain, plateauShareOfLinear = 0.10, 0.25

	minThrottledShare = 0.10
	// Counts may differ by what the scrapes at the bounds can explain, and this share.
	disagreementShare = 0.02
)

// Find returns the findings of a run, whose windows are in order of concurrency.
func Find(windows []answer.Window, servers []*load.Server) []schema.Finding {
	all := plateau(windows)
	for i := range windows {
		f := finder{Window: &windows[i]}
		f.coverage()
		f.disagreement()
		f.workers()
		f.throttling()
		all = append(all, f.found...)
	}
	for _, s := range servers {
		if s.UnseenRestartNS != 0 && !s.Interleaved {
			all = append(all, schema.Finding{Code: Restart, Worker: &s.Worker, Message: fmt.Sprintf("%s restarted outside any window: its counters fell at %s.",
				s.Worker, time.Unix(0, s.UnseenRestartNS).UTC().Format("2006-01-02 15:04:05 UTC"))})
		}
	}
	return all
}

// finder collects the findings of one window.
type finder struct {
	*answer.Window
	found []schema.Finding
}

func (f *finder) add(code, worker, format string, args ...any) {
	where := "In window " + *cmp.Or(f.WindowID, new("?"))
	if f.Concurrency != nil {
		where = fmt.Sprintf("At concurrency %d", *f.Concurrency)
	}
	finding := schema.Finding{Code: code, WindowID: f.WindowID, Concurrency: f.Concurrency, Message: where + ", " + fmt.Sprintf(format, args...) + "."}
	if worker != "" {
		finding.Worker = &worker
	}
	f.found = append(f.found, finding)
}

func plateau(windows []answer.Window) []schema.Finding {
	var points []*answer.Window
	for i, w := range windows {
		if w.Concurrency != nil && maybe.Of(w.OutputTokensPerS) > 0 && *w.Status == schema.WindowCompleted {
			points = append(points, &windows[i])
		}
	}
	for i, w := range points {
		var best *answer.Window
		grows := false
		for _, later := range points[i+1:] {
			step := float64(*later.Concurrency)/float64(*w.Concurrency) - 1
			if step > 0 && (best == nil || *later.OutputTokensPerS > *best.OutputTokensPerS) {
				best = later
			}
			grows = grows || (step > 0 && *later.OutputTokensPerS >= *w.OutputTokensPerS*(1+min(plateauGain, plateauShareOfLinear*step)))
		}
		if best != nil && !grows {
			f := finder{Window: w}
			f.add(Plateau, "", "output throughput stops growing, at %.0f tokens/s: the most above it is %.0f tokens/s (%+.1f%%), at concurrency %d",
				*w.OutputTokensPerS, *best.OutputTokensPerS, 100*(*best.OutputTokensPerS / *w.OutputTokensPerS - 1), *best.Concurrency)
			return f.found
		}
	}
	return []schema.Finding{}
}

func (f *finder) coverage() {
	for _, p := range f.Problems {
		switch p.Code {
		case schema.MetricsRestart:
			f.add(Restart, p.Worker, "%s", p.Message)
		case schema.MetricsGap, schema.MetricsNotBracketed:
			f.add(CoverageGap, p.Worker, "%s", p.Message)
		}
	}
}

func (f *finder) disagreement() {
	if !f.MetricsValid { // the difference would only repeat that
		return
	}
	for _, count := range []struct {
		name                    string
		client, diff, tolerance *float64
	}{
		{"output tokens", f.ClientOutputTokens, f.OutputTokensDiff, f.OutputTokensTolerance},
		{"requests", f.ClientRequests, f.RequestsDiff, f.RequestsTolerance},
	} {
		client, diff := maybe.Of(count.client), maybe.Of(count.diff)
		if math.Abs(diff) > maybe.Of(count.tolerance)+disagreementShare*client {
			f.add(Disagreement, "", "the servers (%s) counted %.0f %s and the client %.0f: a difference of %+.0f, of which the scrapes at the bounds can explain %.0f",
				*f.ServerLevel, client+diff, count.name, client, diff, *count.tolerance)
			return
		}
	}
}

func (f *finder) throttling() {
	for _, t := range f.Throttled {
		if t.Share >= minThrottledShare {
			worker, name := cmp.Or(t.GPU.Workers...), t.GPU.String()
			if worker != "" {
				name += " (" + worker + ")"
			}
			f.add(ThrottledGPU, worker, "%s was slowed by %s in %.0f%% of its readings", name, strings.Join(t.By, " and "), 100*t.Share)
		}
	}
}
