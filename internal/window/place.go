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

const (
	// maxPostProcessingS is how long before it wrote its result a client's run may have ended.
	maxPostProcessingS = 300
	// lifetimeSlackS is how far a client's bounds may stick out of its command's lifetime. It is far above what NTP leaves between two nodes.
	lifetimeSlackS = 0.25
)

// Lifetime is that of a client's command, on both clocks of its host.
type Lifetime struct {
	StartNS          int64 `json:"start_ns"`
	MonotonicStartNS int64 `json:"monotonic_start_ns"`
	// The ends are 0 while it runs.
	EndNS          int64 `json:"end_ns,omitempty"`
	MonotonicEndNS int64 `json:"monotonic_end_ns,omitempty"`
}

func (l Lifetime) ended() bool { return l.EndNS != 0 }

// Span takes its length from the monotonic clock, so that a step of the wall clock cannot make it negative.
func (l Lifetime) Span() Span {
	start := schema.Unix(l.StartNS)
	if !l.ended() {
		return Span{start, maybe.Unknown}
	}
	return Span{start, start + time.Duration(l.MonotonicEndNS-l.MonotonicStartNS).Seconds()}
}

// holds reports whether wall-clock bounds can be those of the command, even if the clock stepped while it ran.
func (l Lifetime) holds(bounds Span) bool {
	span := l.Span()
	stepS := schema.Unix(l.EndNS) - span.To

	earliest := span.From + min(stepS, 0) - lifetimeSlackS
	if bounds.From == math.Trunc(bounds.From) { // the client cuts its times to whole seconds
		earliest = math.Floor(earliest)
	}
	return bounds.From >= earliest && bounds.To <= span.To+max(stepS, 0)+lifetimeSlackS
}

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
	switch {
	case w.placeByWallClock(clues.Lifetime), w.placeByMonotonicClock(clues.Lifetime):
	case clues.Lifetime != nil:
		w.placeInLifetime(clues.Lifetime.Span(), clues.Followed)
	default:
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

// HasTimedRequests reports whether RequestStartNS can give a time.
func (w *Window) HasTimedRequests() bool {
	return w.Requests != nil && w.Result.Clock != nil && w.Placed()
}

// RequestStartNS returns when a request started, in Unix time, or nil. In a window with inferred bounds it has their doubt.
func (w *Window) RequestStartNS(r client.Request) *int64 {
	if !w.HasTimedRequests() || r.StartNS == client.NoStart {
		return nil
	}

	switch clock := w.Result.Clock; {
	case clock.Kind == client.UnixClock && w.Exact():
		return &r.StartNS
	case w.clockOffsetNS != nil:
		return new(r.StartNS + *w.clockOffsetNS)
	default:
		return new(r.StartNS - schema.Nanoseconds(clock.StartS) + w.StartNS)
	}
}
