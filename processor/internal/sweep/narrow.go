package sweep

import (
	"context"
	"fmt"
	"math"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

const (
	// maxPostProcessingS is how long before it wrote its result a client's run may have ended.
	maxPostProcessingS = 300
	// marginS is read around a search, to have the scrapes that bracket it.
	marginS = 60
	// Fewer output tokens than these in one interval are health checks, not the benchmark.
	minActiveTokens = 2
	minActiveShare  = 0.001 // of the client's mean rate
)

// search looks for the end of a client's run. Loading and warm-up come before
// the run, and nothing is generated after it, so it ends with the servers' last
// activity; the client's duration then gives its start.
type search struct {
	earliest, latest float64 // where the end can be

	found    bool
	from, to float64 // the last interval with activity
}

// infer gives w bounds that are only known to hold the client's run.
func (w *Window) infer(source string, start, end float64) {
	w.setBounds(start, end, source, maybe.Unknown)
	if w.Result == nil || w.Result.DurationS == nil {
		return
	}
	earliest := end - maxPostProcessingS
	if source == schema.BoundsLifetime {
		earliest = start + *w.Result.DurationS
	}
	if earliest <= end {
		w.searches = slices.Insert(w.searches, 0, search{earliest: earliest, latest: end})
	}
}

// Narrow fits the inferred windows to the servers' activity. It costs a pass
// over the capture, but parses only the time around their ends.
func (s *Sweep) Narrow(ctx context.Context, dir *capture.Dir, opts capture.Options) error {
	// The searches, as windows of their own, so that those of a time are found quickly.
	owners, ranges := map[*Window]*Window{}, &Sweep{}
	for _, w := range s.Windows {
		for _, search := range w.searches {
			r := &Window{}
			r.setBounds(search.earliest-marginS, search.latest+marginS, "", 0)
			owners[r], ranges.Windows = w, append(ranges.Windows, r)
		}
	}
	if len(owners) > 0 {
		ranges.index()
		opts.Keep = func(ns int64) bool { return slices.Collect(ranges.Overlapping(ns, ns+1)) != nil }
		err := scanActivity(ctx, dir.Only(schema.StreamMetrics).NewReader(opts), func(a activity) {
			for r := range ranges.Overlapping(a.fromNS, a.toNS) {
				owners[r].observe(a)
			}
		})
		if err != nil {
			return err
		}
	}
	for _, w := range s.Windows {
		if w.Status == schema.WindowCompleted && !maybe.Known(w.UncertaintyS) && !w.narrow() {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the window %s has no bounds from its client, and no server activity fits its duration: "+
				"its server figures cover the wrong time, and it has no energy estimate", *w.WindowID))
		}
	}
	s.index()
	return nil
}

// activity is the output tokens of one endpoint in one interval, and in the one before.
type activity struct {
	fromNS, toNS   int64
	tokens, before float64
}

func scanActivity(ctx context.Context, reader *capture.Reader, observe func(activity)) error {
	tracker, before := signals.NewTracker(reader), map[*capture.Endpoint]float64{}
	return reader.Scan(ctx, func(s *capture.Scrape) error {
		if s.Error != "" {
			return nil
		}
		// A longer interval spans records that were not parsed, or a gap too long to tell anything.
		if p, _ := tracker.Add(s); p.IntervalNS > 0 && p.IntervalNS < marginS*1e9 {
			tokens := maybe.Or(p.Values[engine.OutputTokens], 0)
			observe(activity{p.TimestampNS - p.IntervalNS, p.TimestampNS, tokens, before[s.Endpoint]})
			before[s.Endpoint] = tokens
		}
		return nil
	})
}

func (w *Window) observe(a activity) {
	from, to := schema.Unix(a.fromNS), schema.Unix(a.toNS)
	active := max(minActiveTokens, minActiveShare*maybe.Or(maybe.Of(w.Result.OutputTokens), 0)/(*w.Result.DurationS)*(to-from))
	for i := range w.searches {
		s := &w.searches[i]
		// Activity that begins only as the command ends is the next client's.
		next := to > s.latest && a.before < active && s.found
		if a.tokens >= active && from < s.latest && to >= s.earliest && !next && (!s.found || from > s.from) {
			s.found, s.from, s.to = true, from, to
		}
	}
}

func (w *Window) narrow() bool {
	for _, s := range w.searches {
		if s.found {
			low, high := math.Max(s.from, s.earliest), math.Min(s.to, s.latest)
			end := (low + high) / 2
			w.setBounds(end-*w.Result.DurationS, end, schema.BoundsActivity, (high-low)/2)
			return true
		}
	}
	return false
}
