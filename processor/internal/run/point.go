package run

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"srtscope/internal/maybe"
)

// shapeTolerance is how far a window's mean lengths may be from those of a point's first window, as a share of its own.
const shapeTolerance = 0.25

// Shape is the mean input and output length of a window's requests. Either may be NaN.
type Shape struct{ Input, Output float64 }

// NewShape takes the client's counts.
func NewShape(requests, inputTokens, outputTokens *float64) Shape {
	count := maybe.Of(requests)
	return Shape{
		Input:  maybe.Or(maybe.Of(inputTokens)/count, maybe.Unknown),
		Output: maybe.Or(maybe.Of(outputTokens)/count, maybe.Unknown),
	}
}

// Known reports whether either length is.
func (s Shape) Known() bool { return maybe.Known(s.Input) || maybe.Known(s.Output) }

// Or takes each length that is unknown from another shape.
func (s Shape) Or(other Shape) Shape {
	return Shape{Input: maybe.Or(s.Input, other.Input), Output: maybe.Or(s.Output, other.Output)}
}

// Joins reports whether a window of this shape belongs with one of the shape first.
func (s Shape) Joins(first Shape) bool {
	near := func(own, other float64) bool {
		return math.Abs(other-own) <= shapeTolerance*own || (!maybe.Known(own) && !maybe.Known(other))
	}
	return near(s.Input, first.Input) && near(s.Output, first.Output)
}

// String gives the lengths that are known, such as "in=128 out=64".
func (s Shape) String() string {
	var parts []string
	if maybe.Known(s.Input) {
		parts = append(parts, fmt.Sprintf("in=%.0f", s.Input))
	}
	if maybe.Known(s.Output) {
		parts = append(parts, fmt.Sprintf("out=%.0f", s.Output))
	}
	return strings.Join(parts, " ")
}

// LoadText gives a load as "c=16", "rate=8" or both. It is "" if there is neither.
func LoadText(concurrency *int64, requestRate *float64) string {
	var parts []string
	if concurrency != nil {
		parts = append(parts, fmt.Sprintf("c=%d", *concurrency))
	}
	if requestRate != nil {
		parts = append(parts, fmt.Sprintf("rate=%.6g", *requestRate))
	}
	return strings.Join(parts, " ")
}

// LabelText gives labels as "cache=warm lora=2". Different labels never give the same text.
func LabelText(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, quoteIfOdd(key)+"="+quoteIfOdd(labels[key]))
	}
	return strings.Join(pairs, " ")
}

func quoteIfOdd(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Point is the windows of a run with one load, labels and shape. They are its repeats.
type Point struct {
	Windows []*MeasuredWindow
}

// Points returns the run's points, in the order of their first windows.
func (r *Run) Points() (points []*Point) {
	byID := map[string]*Point{}
	for _, w := range r.Windows {
		if w.PointID == nil {
			continue
		}
		if byID[*w.PointID] == nil {
			byID[*w.PointID] = &Point{}
			points = append(points, byID[*w.PointID])
		}
		byID[*w.PointID].Windows = append(byID[*w.PointID].Windows, w)
	}
	return points
}

// Valid returns the repeats that are valid.
func (p *Point) Valid() []*MeasuredWindow {
	return slices.DeleteFunc(slices.Clone(p.Windows), func(w *MeasuredWindow) bool { return !w.Valid })
}

// Shape returns the shape of the window.
func (w *MeasuredWindow) Shape() Shape {
	return NewShape(w.ClientRequests, w.ClientInputTokens, w.ClientOutputTokens)
}
