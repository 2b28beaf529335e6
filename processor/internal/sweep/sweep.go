// Package sweep holds a run's windows: those of its power package, and those
// made afterwards from results. It finds the window of a time, and narrows
// windows whose client gave no bounds.
package sweep

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Window is one concurrency's run.
type Window struct {
	schema.InWindow
	Status string
	// Start and End are Unix seconds, as the power package has them; NaN if unknown.
	Start, End     float64
	StartNS, EndNS int64
	Source         string  // of the bounds
	UncertaintyS   float64 // of the bounds; NaN if they are inferred and could not be narrowed

	Result *schema.Result  // nil if there is none
	Faults []schema.Detail // its own, by the power contract

	Extra      bool // the package does not expect it
	Afterwards bool // made from --result

	resultPath string
	searches   []search
}

// Bounded reports whether the window has a start and a later end.
func (w *Window) Bounded() bool { return w.End > w.Start }

// DurationS returns the window's length.
func (w *Window) DurationS() float64 { return w.End - w.Start }

func (w *Window) setBounds(start, end float64, source string, uncertaintyS float64) {
	w.Start, w.End, w.Source, w.UncertaintyS = start, end, source, uncertaintyS
	w.StartNS, w.EndNS = schema.Nanoseconds(maybe.Or(start, 0)), schema.Nanoseconds(maybe.Or(end, 0))
}

// Bounds returns the window's identity for a table.
func (w *Window) Bounds() schema.Bounds {
	b := schema.Bounds{WindowID: w.WindowID, Concurrency: w.Concurrency, DurationS: maybe.Ptr(w.DurationS())}
	if w.Status != "" {
		b.Status = &w.Status
	}
	if maybe.Known(w.Start) {
		b.StartNS = &w.StartNS
	}
	if maybe.Known(w.End) {
		b.EndNS, b.BoundsSource, b.BoundsUncertaintyS = &w.EndNS, &w.Source, maybe.Ptr(w.UncertaintyS)
	}
	return b
}

// Sweep is the windows of a run.
type Sweep struct {
	Windows  []*Window
	Warnings []string

	byStart []*Window // the bounded ones
	reachNS []int64   // the latest end among byStart[:i+1]
}

// FromAudit returns the windows of a package.
func FromAudit(report *audit.Report) *Sweep {
	s := &Sweep{}
	for i, audited := range slices.Concat(report.Windows, report.Others) {
		w := &Window{Result: audited.Result, Faults: audited.Faults, Extra: i >= len(report.Windows)}
		w.Concurrency = new(int64(audited.Concurrency))
		w.setBounds(maybe.Unknown, maybe.Unknown, "", maybe.Unknown)
		if file := audited.File; file != nil {
			w.WindowID, w.Status, w.resultPath = &audited.ID, file.Status, file.ResultPath
			w.setBounds(file.StartUnix, maybe.Of(file.EndUnix), cmp.Or(file.Bounds, schema.BoundsResult), 0)
			if file.Inferred() {
				w.infer(file.Bounds, w.Start, w.End)
			}
		}
		s.Windows = append(s.Windows, w)
	}
	s.index()
	return s
}

func (s *Sweep) index() {
	s.byStart = slices.DeleteFunc(slices.Clone(s.Windows), func(w *Window) bool { return !w.Bounded() })
	slices.SortStableFunc(s.byStart, func(a, b *Window) int { return cmp.Compare(a.StartNS, b.StartNS) })
	s.reachNS = s.reachNS[:0]
	reach := int64(math.MinInt64)
	for _, w := range s.byStart {
		reach = max(reach, w.EndNS)
		s.reachNS = append(s.reachNS, reach)
	}
}

// Overlapping yields the windows that start before toNS and end after fromNS, the latest first.
func (s *Sweep) Overlapping(fromNS, toNS int64) iter.Seq[*Window] {
	return func(yield func(*Window) bool) {
		i := sort.Search(len(s.byStart), func(i int) bool { return s.byStart[i].StartNS >= toNS })
		for i--; i >= 0 && s.reachNS[i] > fromNS; i-- {
			if w := s.byStart[i]; w.EndNS > fromNS && !yield(w) {
				return
			}
		}
	}
}

// At returns the window with start <= time < end; of several, the latest to start.
func (s *Sweep) At(timestampNS int64) schema.InWindow {
	for w := range s.Overlapping(timestampNS, timestampNS+1) {
		return w.InWindow
	}
	return schema.InWindow{}
}

// Overlaps warns of windows that share time, since the load and energy of each then hold the other's.
func (s *Sweep) Overlaps() (warnings []string) {
	for i := 1; i < len(s.byStart); i++ {
		a, b := s.byStart[i-1], s.byStart[i]
		if shared := min(a.End, b.End) - b.Start; shared > max(0, a.UncertaintyS+b.UncertaintyS) {
			warnings = append(warnings, fmt.Sprintf("the windows %s and %s overlap by %.1f s: the figures of each include the other's load", *a.WindowID, *b.WindowID, shared))
		}
	}
	return warnings
}

// Expect adds an empty window for each concurrency that has none.
func (s *Sweep) Expect(concurrencies []int) {
	for _, c := range concurrencies {
		if !slices.ContainsFunc(s.Windows, func(w *Window) bool { return maybe.Of(w.Concurrency) == float64(c) }) {
			w := &Window{Faults: []schema.Detail{{Code: schema.WindowMissing, Message: fmt.Sprintf("concurrency %d was planned, and has no window", c)}}}
			w.Concurrency = new(int64(c))
			w.setBounds(maybe.Unknown, maybe.Unknown, "", maybe.Unknown)
			s.Windows = append(s.Windows, w)
		}
	}
}
