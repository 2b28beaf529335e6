package window

import (
	"fmt"
	"math"
	"slices"
	"time"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// maxPostProcessingS is how long before it wrote its result a client's run may have ended.
const maxPostProcessingS = 300

// Clues is what is known of when a client ran, beside its result.
type Clues struct {
	// Lifetime is that of the client's command, if it was watched.
	Lifetime *Lifetime
	// Modified is the time of the result's file.
	Modified time.Time
	// MayBeCopy means that Modified may be when the file was copied.
	MayBeCopy bool
	// Followed means that a later run was written to the file, so that neither clue tells when this one ended.
	Followed bool
}

// Place gives bounds to a window that has a result with a duration. This is the one rule for that:
// the client's own times, if they can be trusted; else the command's lifetime; else the duration up to when the result was written.
func (w *Window) Place(clues Clues) {
	if w.placeByWallClock(clues.Lifetime) {
		return
	}
	if w.placeByMonotonicClock(clues.Lifetime) {
		return
	}

	if clues.Lifetime != nil {
		w.placeInLifetime(clues.Lifetime.Span(), clues.Followed)
	} else {
		w.placeByWriting(clues)
	}
}

func (w *Window) placeByWallClock(lifetime *Lifetime) bool {
	if !w.Result.HasBounds() {
		return false
	}
	bounds := Span{*w.Result.StartUnix, *w.Result.EndUnix}
	if lifetime != nil && !lifetime.holds(bounds) {
		w.noteOtherClock("bounds", bounds, lifetime.Span())
		return false
	}

	w.SetBounds(bounds, schema.BoundsResult, 0)
	return true
}

func (w *Window) placeByMonotonicClock(lifetime *Lifetime) bool {
	clock := w.Result.Clock
	if lifetime == nil || clock == nil || clock.Kind != client.MonotonicClock {
		return false
	}

	// The run ends shortly before its command, so that pair of readings is the nearer.
	offsetNS := lifetime.EndNS - lifetime.MonotonicEndNS
	start := clock.StartS + float64(offsetNS)/1e9
	bounds := Span{start, start + *w.Result.DurationS}
	if !lifetime.holds(Span{bounds.From + clock.DoubtS, bounds.To - clock.DoubtS}) {
		w.noteOtherClock("start_times", bounds, lifetime.Span())
		return false
	}

	w.SetBounds(bounds, schema.BoundsResult, clock.DoubtS)
	w.keepDoubtWithin(lifetime.Span())
	w.clockOffsetNS = &offsetNS
	return true
}

// keepDoubtWithin drops the part of the doubt in which the run would stick out of its command's lifetime.
func (w *Window) keepDoubtWithin(lifetime Span) {
	earlierS := min(w.UncertaintyS, w.Start-lifetime.From)
	laterS := min(w.UncertaintyS, lifetime.To-w.End)
	if w.UncertaintyS == 0 || earlierS+laterS <= 0 {
		return
	}

	shiftS := (laterS - earlierS) / 2
	w.SetBounds(Span{w.Start + shiftS, w.End + shiftS}, w.BoundsSource, (earlierS+laterS)/2)
}

func (w *Window) noteOtherClock(what string, bounds, lifetime Span) {
	earlyS, lateS := lifetime.From-bounds.From, bounds.To-lifetime.To
	when := fmt.Sprintf("starts %.1f s before", earlyS)
	if lateS > earlyS {
		when = fmt.Sprintf("ends %.1f s after", lateS)
	}

	w.outsideCommand = true
	w.Note(reason.BoundsOutsideCommand.Detailf(
		"by the %s in %s, the run %s its command, so they are another clock's and were not used", what, w.ResultFile, when))
}

func (w *Window) placeInLifetime(lifetime Span, followed bool) {
	if !followed {
		w.Infer(lifetime, schema.BoundsLifetime)
		return
	}

	w.SetBounds(lifetime, schema.BoundsLifetime, maybe.Unknown)
	if saved, dated := w.savedBy(); dated && saved > lifetime.From && saved <= lifetime.To+1 {
		w.Infer(Span{lifetime.From, saved}, schema.BoundsLifetime)
	} else {
		w.Search.Anywhere = &lifetime
	}
}

// placeByWriting tries the date in the result and the time of its file. A date has no zone, and copying changes a file's time.
func (w *Window) placeByWriting(clues Clues) {
	endAt := func(end float64) { w.Infer(Span{end - *w.Result.DurationS, end}, schema.BoundsFileTime) }
	modified := schema.Unix(clues.Modified.UnixNano())
	saved, dated := w.savedBy()

	// Of two tries, the last is the likelier.
	switch {
	case dated && clues.Followed:
		endAt(saved)
	case dated && clues.MayBeCopy:
		endAt(modified)
		endAt(saved)
	case dated:
		endAt(saved)
		endAt(modified)
	case !clues.Followed:
		endAt(modified)
	}

	if !dated && (clues.Followed || clues.MayBeCopy) {
		w.Search.Anywhere = &Span{math.Inf(-1), math.Inf(1)}
	}
}

func (w *Window) savedBy() (unix float64, known bool) {
	saved, known := w.Result.SavedBy()
	return schema.Unix(saved.UnixNano()), known
}

// LatestEnd returns the end of a span in which the run ended, or the time of its result if that lies in the span.
func (w *Window) LatestEnd(span Span) float64 {
	if saved, dated := w.savedBy(); dated && saved > span.From && saved < span.To {
		return saved
	}
	return span.To
}

// Infer gives the window bounds that do not come from its client: a command's
// lifetime, or the time up to when the result was written. Of several calls, the last is the likeliest.
func (w *Window) Infer(span Span, source string) {
	w.SetBounds(span, source, maybe.Unknown)
	if w.Result == nil || w.Result.DurationS == nil {
		return
	}

	earliest := span.To - maxPostProcessingS
	if source == schema.BoundsLifetime {
		earliest = span.From + *w.Result.DurationS
	}
	if earliest <= span.To {
		w.Search.PossibleEnds = slices.Insert(w.Search.PossibleEnds, 0, Span{earliest, span.To})
	}
}
