// Package window has the model of a benchmark: a Window is one measured run of
// a client. The sidecar records Windows in windows/ of the log directory, and
// the processor measures them. The power package gets a copy of some.
package window

import (
	"cmp"
	"maps"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Window is one measured run of a client.
type Window struct {
	// InWindow is its id and the concurrency of its load, as the rows of the tables carry them.
	// One that was expected and never written has only a concurrency.
	schema.InWindow
	RequestRate *float64 // nil if there was no limit
	Labels      map[string]string
	// NamedConcurrency is that by which the power package and `export --concurrency` know
	// the window: that of --concurrency, else that of its load. It is 0 if there is neither.
	NamedConcurrency int

	// Attempt is the start of the job in which it ran, from 1. The processor sets it.
	Attempt int

	Status  string // one of schema's; "" if it was never written
	Failure string // why it failed, or was interrupted

	// Start and End are Unix seconds, or NaN. SetBounds keeps the two forms equal.
	Start, End     float64
	StartNS, EndNS int64
	BoundsSource   string
	// UncertaintyS is how far the bounds may be off. It is NaN while they are only known to hold the client's run.
	UncertaintyS float64
	Search       Search
	// outsideCommand means that the client's times were not trusted.
	outsideCommand bool

	Result     *client.Result // nil if there is none
	ResultFile string
	Requests   *RequestSource // nil if the client recorded none
	// OnlyCopy means that Result is the power package's copy, which has no rate, failure or request.
	OnlyCopy bool
	// ResultOverwritten means that its result file was sound, for all that is known, until a later attempt replaced it.
	ResultOverwritten bool
	// clockOffsetNS turns the starts of its requests into Unix time. It is nil unless their clock is trusted.
	clockOffsetNS *int64

	// Record is nil unless `srt-capture window` made the window.
	Record *Record
	// Package is nil unless the power package has the window, or expects it.
	Package *InPackage
	// Afterwards means that it was made from a result alone, when the run was processed.
	Afterwards bool
	// NotInPackage says why the power contract does not accept a window of --result, or of an earlier package.
	NotInPackage []schema.Detail

	// noted are the problems that its fields do not show.
	noted []schema.Detail
}

// Search says where to look for a run whose client gave no bounds that can be trusted.
type Search struct {
	// PossibleEnds are spans in which the servers' last work is the run's. The likeliest comes first.
	PossibleEnds []Span
	// Anywhere, if set, is a span that holds the run and perhaps others, so that only its counts can place it.
	Anywhere *Span
	// Next is the run that follows it in its file, if one does.
	Next *Window
}

// InPackage is what the audit of the power package says of a window.
type InPackage struct {
	Faults []schema.Detail
	// Unexpected means that the package does not expect it, or has several of its concurrency.
	Unexpected bool
}

// Span is a stretch of time, in Unix seconds.
type Span struct{ From, To float64 }

// New returns a window with no bounds yet. concurrency is 0 if it is not known.
func New(concurrency int) *Window {
	w := &Window{NamedConcurrency: concurrency, Labels: map[string]string{}}
	if concurrency != 0 {
		w.Concurrency = new(int64(concurrency))
	}
	w.SetBounds(Span{maybe.Unknown, maybe.Unknown}, "", maybe.Unknown)
	return w
}

// SetResult gives the window its result, and so its load. The concurrency that it was
// named by counts only if the result has neither a concurrency nor a rate.
func (w *Window) SetResult(result *client.Result) {
	w.Result = result
	w.RequestRate = result.RequestRate
	w.NamedConcurrency = cmp.Or(w.NamedConcurrency, result.LoadConcurrency())

	if concurrency := result.LoadConcurrency(); concurrency != 0 {
		w.Concurrency = new(int64(concurrency))
	} else if w.RequestRate != nil {
		w.Concurrency = nil
	}

	given := w.Labels // by the user, whose labels win over the client's
	w.Labels = map[string]string{}
	maps.Copy(w.Labels, result.Labels)
	maps.Copy(w.Labels, given)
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

// Bounded reports whether the window has a start and a later end.
func (w *Window) Bounded() bool { return w.End > w.Start }

// Placed reports whether it is known how far the bounds may be from those of the client's run.
func (w *Window) Placed() bool { return maybe.Known(w.UncertaintyS) }

// Exact reports whether the bounds are the client's own.
func (w *Window) Exact() bool { return w.UncertaintyS == 0 && w.BoundsSource != schema.BoundsActivity }

// Completed reports whether the client ran to its end.
func (w *Window) Completed() bool { return w.Status == schema.WindowCompleted }

// DurationS returns the window's length, or NaN.
func (w *Window) DurationS() float64 { return w.End - w.Start }

// HasConcurrency reports whether the window's load is known to be that concurrency.
func (w *Window) HasConcurrency(concurrency int64) bool {
	return w.Concurrency != nil && *w.Concurrency == concurrency
}

// TimeNS orders windows: it is the start, else when the window was recorded, else 0.
func (w *Window) TimeNS() int64 {
	if !maybe.Known(w.Start) && w.Record != nil {
		return w.Record.RecordedNS
	}
	return w.StartNS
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
