// Package bounds infers when a window was, if its client did not say.
//
// Loading and warm-up come before a client's run, and nothing is generated after
// it. So the run ends with the servers' last activity, and the client's duration
// then gives its start.
package bounds

import (
	"context"
	"fmt"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

const (
	// marginS is read around a possible end, to have the scrapes that bracket it.
	marginS = 60

	// Fewer output tokens than these in one interval are health checks, not the benchmark.
	minActiveTokens = 2
	minActiveShare  = 0.001 // of the client's mean rate
)

// search looks for the end of a window within one span.
type search struct {
	window *window.Window
	span   window.Span

	found      bool
	lastActive window.Span
}

// Narrow fits the windows without exact bounds to the servers' activity, and warns of those
// that nothing fits. It reads the capture once, but parses only the time around their ends.
func Narrow(ctx context.Context, windows []*window.Window, dir *capture.Dir, opts capture.Options) (warnings []string, err error) {
	var searches []*search
	for _, w := range windows {
		for _, span := range w.PossibleEnds {
			searches = append(searches, &search{window: w, span: span})
		}
	}
	if err := searchCapture(ctx, searches, dir, opts); err != nil {
		return nil, err
	}

	// A window's likeliest search comes first, and places it.
	for _, s := range searches {
		if s.found && !s.window.Placed() && s.window.Completed() {
			s.placeWindow()
		}
	}

	for _, w := range windows {
		if w.Completed() && !w.Placed() {
			warnings = append(warnings, fmt.Sprintf("the window %s has no bounds from its client, and no server activity fits its duration: "+
				"its server figures cover the wrong time, and it has no energy estimate", *w.WindowID))
		}
	}
	return warnings, nil
}

func searchCapture(ctx context.Context, searches []*search, dir *capture.Dir, opts capture.Options) error {
	if len(searches) == 0 {
		return nil
	}

	// Each search gets a window of its own, so that an index finds those of a time.
	var stretches []*window.Window
	searchOf := map[*window.Window]*search{}
	for _, s := range searches {
		stretch := &window.Window{}
		stretch.SetBounds(window.Span{From: s.span.From - marginS, To: s.span.To + marginS}, "", 0)
		stretches = append(stretches, stretch)
		searchOf[stretch] = s
	}
	index := window.NewIndex(stretches)

	opts.Keep = index.Holds
	reader := dir.Only(schema.StreamMetrics).NewReader(opts)
	return scanActivity(ctx, reader, func(a activity) {
		for stretch := range index.Overlapping(a.fromNS, a.toNS) {
			searchOf[stretch].observe(a)
		}
	})
}

func (s *search) observe(a activity) {
	interval := window.Span{From: schema.Unix(a.fromNS), To: schema.Unix(a.toNS)}
	threshold := s.activeTokens(interval.To - interval.From)
	if a.tokens < threshold || interval.From >= s.span.To || interval.To < s.span.From {
		return
	}

	// Activity that begins only as the command ends is the next client's.
	ofNextClient := interval.To > s.span.To && a.tokensBefore < threshold
	if !s.found || (interval.From > s.lastActive.From && !ofNextClient) {
		s.found = true
		s.lastActive = interval
	}
}

// activeTokens returns the fewest output tokens in an interval that count as the client's.
func (s *search) activeTokens(intervalS float64) float64 {
	result := s.window.Result
	tokens := maybe.Or(maybe.Of(result.OutputTokens), 0)
	return max(minActiveTokens, minActiveShare*tokens/(*result.DurationS)*intervalS)
}

func (s *search) placeWindow() {
	earliest := max(s.lastActive.From, s.span.From)
	latest := min(s.lastActive.To, s.span.To)
	end := (earliest + latest) / 2

	span := window.Span{From: end - *s.window.Result.DurationS, To: end}
	s.window.SetBounds(span, schema.BoundsActivity, (latest-earliest)/2)
}
