package chart

import (
	"maps"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// CurveKind is a sort of curve of a run.
type CurveKind struct {
	id    string
	title string
	x     string
}

// The curves of a run. Each has throughput on its other axis.
var (
	ByConcurrency   = &CurveKind{id: "curve-concurrency", title: "Throughput against concurrency", x: concurrency}
	ByRate          = &CurveKind{id: "curve-rate", title: "Throughput against request rate", x: requestRate}
	ByInteractivity = &CurveKind{id: "curve-interactivity", title: "Throughput against interactivity", x: interactivity}
	ByEnergy        = &CurveKind{id: "curve-energy", title: "Throughput against energy", x: energy}
)

// maxInvalidPoints bounds the windows that are drawn one by one.
const maxInvalidPoints = 200

func plotOfRun(r *run.Run, ranking *schema.Ranking) *Plot {
	p := newPlot(ranking)
	for i, s := range sweepsOf(ranking) {
		name := words(ranking.Choices[s.shape].Shape, s.name)
		p.Series = append(p.Series, Series{Name: name, Colour: i, Style: i, Points: s.points})
	}

	for _, w := range r.Windows {
		// Without a request that succeeded, the servers' figures are only those of its neighbours.
		served := w.Completed() && maybe.Of(w.ClientRequests) != 0
		if !w.Valid && served && len(p.Points) < len(ranking.Points)+maxInvalidPoints {
			p.Points = append(p.Points, invalidPoint(w, ranking.Figures))
		}
	}

	for _, kind := range []*CurveKind{ByConcurrency, ByRate, ByInteractivity, ByEnergy} {
		p.addCurve(Curve{ID: kind.id, Title: kind.title, X: kind.x, Y: throughput})
	}
	return p
}

// HasInteractivity reports whether any curve shows it.
func (p *Plot) HasInteractivity() bool {
	return slices.ContainsFunc(p.Curves, func(c Curve) bool { return c.X == interactivity })
}

func invalidPoint(w *run.MeasuredWindow, figures []schema.FigureTitle) Point {
	point := Point{Name: w.Name, Repeats: 1, Invalid: true, Values: loadValues(w.Concurrency, w.RequestRate)}
	for _, f := range figures {
		if value := w.Figures.Value(f.Name); maybe.Known(value) {
			_, scale := Unit(f)
			point.Values[f.Name] = Value{Mean: sixDigits(scale * value)}
		}
	}
	return point
}

func (kind *CurveKind) links(c *Charts, at Place) []Link {
	if at.Window == NoWindow {
		return nil
	}

	place := c.points.placeOf(c.run.Windows[at.Window])
	if place < 0 {
		return nil
	}

	values := c.Plot.Points[place].Values
	_, hasX := values[kind.x]
	_, hasY := values[throughput]
	if !hasX || !hasY {
		return nil
	}
	return []Link{{Text: kind.title, Chart: kind.id, Window: at.Window, Point: &place}}
}

// pointFinder finds the point of which a window is a valid repeat.
type pointFinder struct {
	points []schema.RankedPoint
	places map[pointKey][]int
}

// pointKey is the same for the points that differ only in their shape.
type pointKey struct{ load, labels string }

func newPointFinder(ranking *schema.Ranking) *pointFinder {
	f := &pointFinder{points: ranking.Points, places: map[pointKey][]int{}}
	for place, p := range ranking.Points {
		key := pointKey{run.LoadText(p.Concurrency, p.RequestRate), reason.LabelText(p.Labels)}
		f.places[key] = append(f.places[key], place)
	}
	return f
}

// placeOf returns a place among the ranking's points, or -1.
func (f *pointFinder) placeOf(w *run.MeasuredWindow) int {
	key := pointKey{run.LoadText(w.Concurrency, w.RequestRate), reason.LabelText(w.Labels)}
	for _, place := range f.places[key] {
		if IsOfPoint(w, f.points[place].Point) {
			return place
		}
	}
	return -1
}

// IsOfPoint reports whether a window is one of the valid repeats of a point.
func IsOfPoint(w *run.MeasuredWindow, p schema.Point) bool {
	shape := run.Shape{Input: maybe.Of(p.InputLength), Output: maybe.Of(p.OutputLength)}
	hasShape := w.Shape().Joins(shape) || !w.Shape().Known()
	hasLoad := run.LoadText(w.Concurrency, w.RequestRate) == run.LoadText(p.Concurrency, p.RequestRate)
	return w.Valid && hasShape && hasLoad && maps.Equal(w.Labels, p.Labels)
}
