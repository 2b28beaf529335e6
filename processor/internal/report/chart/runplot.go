package chart

import (
	"maps"
	"slices"

	"srtscope/internal/maybe"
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
	keys, places := sweepsOf(ranking)
	for i, key := range keys {
		name := words(ranking.Choices[key.shape].Shape, sweepName(key, keys))
		p.Series = append(p.Series, Series{Name: name, Colour: i, Style: i, Points: places[key]})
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

	w := c.run.Windows[at.Window]
	place := slices.IndexFunc(c.ranking.Points, func(p schema.RankedPoint) bool { return IsOfPoint(w, p.Point) })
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

// IsOfPoint reports whether a window is one of the valid repeats of a point.
func IsOfPoint(w *run.MeasuredWindow, p schema.Point) bool {
	shape := run.Shape{Input: maybe.Of(p.InputLength), Output: maybe.Of(p.OutputLength)}
	hasShape := w.Shape().Joins(shape) || !w.Shape().Known()
	hasLoad := run.LoadText(w.Concurrency, w.RequestRate) == run.LoadText(p.Concurrency, p.RequestRate)
	return w.Valid && hasShape && hasLoad && maps.Equal(w.Labels, p.Labels)
}
