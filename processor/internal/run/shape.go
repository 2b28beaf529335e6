package run

import (
	"fmt"
	"math"
	"slices"
	"strings"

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

// Shape returns the shape of the window.
func (w *MeasuredWindow) Shape() Shape {
	return NewShape(w.ClientRequests, w.ClientInputTokens, w.ClientOutputTokens)
}

// ShapeGroup is windows, or points, that count as having one shape.
type ShapeGroup[T any] struct {
	Shape   Shape // that of the first member which has one
	Members []T
}

// GroupByShape puts each item into the first group whose shape it joins. Those without a shape go into the first group.
// The members keep their order.
func GroupByShape[T any](items []T, shapeOf func(T) Shape) (groups []ShapeGroup[T]) {
	for _, item := range items {
		shape := shapeOf(item)
		place := slices.IndexFunc(groups, func(g ShapeGroup[T]) bool {
			return !shape.Known() || !g.Shape.Known() || shape.Joins(g.Shape)
		})
		if place < 0 {
			place = len(groups)
			groups = append(groups, ShapeGroup[T]{Shape: shape})
		}

		group := &groups[place]
		group.Members = append(group.Members, item)
		if !group.Shape.Known() {
			group.Shape = shape
		}
	}
	return groups
}
