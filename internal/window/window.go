// Package window has the model of a benchmark: a Window is one measured run of
// a client. The sidecar records Windows, the processor measures them, and the
// power package is only one place where they are stored.
package window

import (
	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// maxPostProcessingS is how long before it wrote its result a client's run may have ended.
const maxPostProcessingS = 300

// Window is one measured run of a client.
type Window struct {
	// InWindow is its identity, as the rows of the tables carry it. One that was
	// expected and never written has only a concurrency.
	schema.InWindow
	Status  string // one of schema's; "" if it was never written
	Failure string // why it failed

	// Start and End are Unix seconds, or NaN. SetBounds keeps the two forms equal.
	Start, End     float64
	StartNS, EndNS int64
	BoundsSource   string
	// UncertaintyS is how far the bounds may be off. It is NaN while they are only known to hold the client's run.
	UncertaintyS float64
	// PossibleEnds says where the run can have ended, if its client gave no bounds. The likeliest comes first.
	PossibleEnds []Span

	Result     *client.Result // nil if there is none
	ResultFile string
	// ResultAsIs means that the file holds Result alone, in plain UTF-8 and under the keys of the power contract.
	ResultAsIs bool

	// Faults are its own, by the rules of the power contract.
	Faults []schema.Detail
	// Unexpected means that the power package does not expect it.
	Unexpected bool
	// Afterwards means that it was made from a result alone, when the run was processed.
	Afterwards bool
}

// Span is a stretch of time, in Unix seconds.
type Span struct{ From, To float64 }

// New returns a window of a concurrency, with no bounds yet.
func New(concurrency int) *Window {
	w := &Window{}
	w.Concurrency = new(int64(concurrency))
	w.SetBounds(Span{maybe.Unknown, maybe.Unknown}, "", maybe.Unknown)
	return w
}

// SetBounds says when the window was, and how that is known.
func (w *Window) SetBounds(span Span, source string, uncertaintyS float64) {
	w.Start = span.From
	w.End = span.To
	w.StartNS = schema.Nanoseconds(maybe.Or(span.From, 0))
	w.EndNS = schema.Nanoseconds(maybe.Or(span.To, 0))
	w.BoundsSource = source
	w.UncertaintyS = uncertaintyS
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
		w.PossibleEnds = append([]Span{{earliest, span.To}}, w.PossibleEnds...)
	}
}

// Bounded reports whether the window has a start and a later end.
func (w *Window) Bounded() bool { return w.End > w.Start }

// Placed reports whether it is known how far the bounds may be from those of the client's run.
func (w *Window) Placed() bool { return maybe.Known(w.UncertaintyS) }

// Completed reports whether the client ran to its end.
func (w *Window) Completed() bool { return w.Status == schema.WindowCompleted }

// DurationS returns the window's length, or NaN.
func (w *Window) DurationS() float64 { return w.End - w.Start }

// HasConcurrency reports whether the window is known to be of that concurrency.
func (w *Window) HasConcurrency(concurrency int64) bool {
	return w.Concurrency != nil && *w.Concurrency == concurrency
}

// Bounds returns the window's identity and time, as the tables have them.
func (w *Window) Bounds() schema.Bounds {
	b := schema.Bounds{WindowID: w.WindowID, Concurrency: w.Concurrency, DurationS: maybe.Ptr(w.DurationS())}
	if w.Status != "" {
		b.Status = new(w.Status)
	}
	if maybe.Known(w.Start) {
		b.StartNS = new(w.StartNS)
	}
	if maybe.Known(w.End) {
		b.EndNS = new(w.EndNS)
		b.BoundsSource = new(w.BoundsSource)
		b.BoundsUncertaintyS = maybe.Ptr(w.UncertaintyS)
	}
	return b
}
