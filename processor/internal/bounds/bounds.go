// Package bounds infers when a window was, if its client did not say.
//
// Loading and warm-up come before a client's run, and the servers do no work after
// it. So the run ends with their last work, and the client's duration then gives its start.
package bounds

import (
	"context"

	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// marginS is read around a possible end, to have the scrapes that bracket it.
const marginS = 60

// Narrow places the completed windows that have no exact bounds, as far as the servers' work shows where they were.
func Narrow(ctx context.Context, windows []*window.Window, dir *capture.Dir, opts capture.Options) error {
	if err := placeByLastWork(ctx, unplaced(windows), dir, opts); err != nil {
		return err
	}
	return placeByCounts(ctx, windows, dir, opts)
}

func unplaced(windows []*window.Window) (list []*window.Window) {
	for _, w := range windows {
		if w.Completed() && w.Result != nil && !w.Placed() {
			list = append(list, w)
		}
	}
	return list
}

// placeByLastWork reads the capture once, but parses only the time around the windows' possible ends.
func placeByLastWork(ctx context.Context, windows []*window.Window, dir *capture.Dir, opts capture.Options) error {
	// Each search gets a window of its own, so that an index finds those of a time.
	var stretches []*window.Window
	searchOf := map[*window.Window]*search{}
	for _, w := range windows {
		for _, span := range w.Search.PossibleEnds {
			stretch := &window.Window{}
			stretch.SetBounds(window.Span{From: span.From - marginS, To: span.To + marginS}, "", 0)
			stretches = append(stretches, stretch)
			searchOf[stretch] = newSearch(w, span)
		}
	}
	if len(stretches) == 0 {
		return nil
	}

	index := window.NewIndex(stretches)
	err := scanAnswers(ctx, dir, opts, index.Holds, func(a answer) {
		ns := int64(a.interval.To * 1e9)
		for stretch := range index.Overlapping(ns, ns+1) {
			searchOf[stretch].observe(a)
		}
	})
	if err != nil {
		return err
	}

	// A window's likeliest search comes first, and places it.
	for _, stretch := range stretches {
		s := searchOf[stretch]
		if end, found := s.end(); found && !s.window.Placed() {
			place(s.window, end, s.slackS)
		}
	}
	return nil
}

// place gives a window the bounds of a run that ended within a span.
func place(w *window.Window, end window.Span, slackS float64) {
	middle := (end.From + end.To) / 2
	w.SetBounds(window.Span{From: middle - *w.Result.DurationS, To: middle}, schema.BoundsActivity, (end.To-end.From)/2+slackS)
}
