package window

import (
	"cmp"
	"slices"

	"srtscope/internal/reason"
	"srtscope/schema"
)

const (
	// roundingS allows for clients that round their times, and for a run that starts in the instant in which another ends.
	roundingS = 0.01
	// startUpS is the least that a client takes to send its first request.
	startUpS = 1
)

// busy is a window, and a span in which its client was at work whatever the doubt of its bounds.
type busy struct {
	Span
	window *Window
}

// busySpan returns an empty span if nothing is known.
func (w *Window) busySpan() Span {
	switch {
	case !w.Bounded():
		return Span{}
	case w.Placed():
		return Span{w.Start + w.UncertaintyS, w.End - w.UncertaintyS}
	case w.BoundsSource != schema.BoundsLifetime:
		return Span{}
	case w.Result == nil: // it failed, and may have sent requests until then
		return Span{w.Start + startUpS, w.End}
	}
	return Span{w.End - *w.Result.DurationS, w.Start + *w.Result.DurationS}
}

// NoteOverlaps notes the windows that share more time than their doubt explains. It follows their placing.
func NoteOverlaps(windows []*Window, name func(*Window) string) {
	var all []busy
	for _, w := range windows {
		if span := w.busySpan(); span.To > span.From {
			all = append(all, busy{span, w})
		}
	}
	slices.SortStableFunc(all, func(a, b busy) int { return cmp.Compare(a.From, b.From) })

	noted := map[*Window]bool{}
	note := func(w, other *Window) {
		if !noted[w] {
			sharedS := min(w.End, other.End) - max(w.Start, other.Start)
			w.Note(reason.WindowsOverlap.Detailf("it overlaps %s by %.1f s, so each holds the other's traffic", name(other), sharedS))
		}
		noted[w] = true
	}

	var longest busy // of the earlier ones, that which ends last
	for _, b := range all {
		if longest.window != nil && min(longest.To, b.To)-b.From > roundingS {
			note(longest.window, b.window)
			note(b.window, longest.window)
		}
		if longest.window == nil || b.To > longest.To {
			longest = b
		}
	}
}
