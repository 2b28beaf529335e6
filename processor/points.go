package processor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
)

// pointPlace says where a window stands in its run. One that was never written has only a name.
type pointPlace struct {
	pointID string
	repeat  int64
	name    string
}

// point is the windows of one load, labels and shape.
type point struct {
	shape   run.Shape // that of its first window
	windows []*window.Window
}

// arrange groups windows into points, and returns them by load, labels, shape and time.
func arrange(windows []*window.Window) (ordered []*window.Window, places map[*window.Window]pointPlace) {
	windows = slices.Clone(windows)
	slices.SortStableFunc(windows, func(a, b *window.Window) int {
		return cmp.Or(compareLoads(a, b), compareTimes(a, b))
	})

	places = map[*window.Window]pointPlace{}
	var ids window.IDs
	for len(windows) > 0 {
		alike := 1
		for alike < len(windows) && compareLoads(windows[0], windows[alike]) == 0 {
			alike++
		}

		points := byShape(windows[:alike])
		for _, p := range points {
			p.addPlaces(places, &ids, differByShape(points))
			ordered = append(ordered, p.windows...)
		}
		windows = windows[alike:]
	}
	return ordered, places
}

func compareLoads(a, b *window.Window) int {
	byLoad := cmp.Or(
		cmp.Compare(maybe.Of(a.Concurrency), maybe.Of(b.Concurrency)),
		cmp.Compare(maybe.Of(a.RequestRate), maybe.Of(b.RequestRate)),
	)
	if byLoad != 0 {
		return byLoad
	}
	return cmp.Compare(reason.LabelText(a.Labels), reason.LabelText(b.Labels))
}

// compareTimes keeps the order in which they were found for those that have no time.
func compareTimes(a, b *window.Window) int { return cmp.Compare(a.TimeNS(), b.TimeNS()) }

func shapeOf(w *window.Window) run.Shape {
	if w.Result == nil {
		return run.NewShape(nil, nil, nil)
	}
	return run.NewShape(w.Result.Completed, w.Result.InputTokens, w.Result.OutputTokens)
}

// standsAlone is for a window that was never written, or that ended before it told its load.
func standsAlone(w *window.Window) bool {
	return w.Status == "" || (w.Result == nil && w.Concurrency == nil)
}

// byShape takes windows of one load and labels, in order of time.
func byShape(windows []*window.Window) (points []*point) {
	repeats := slices.DeleteFunc(slices.Clone(windows), standsAlone)
	for _, group := range run.GroupByShape(repeats, shapeOf) {
		points = append(points, &point{shape: group.Shape, windows: group.Members})
	}

	for _, w := range windows {
		if standsAlone(w) {
			points = append(points, &point{shape: shapeOf(w), windows: []*window.Window{w}})
		}
	}
	return points
}

// differByShape reports whether there are several points that do not stand alone. Those come first.
func differByShape(points []*point) bool {
	return len(points) > 1 && !standsAlone(points[1].windows[0])
}

// addPlaces names the point's windows. The shape is part of a name only if it tells points apart.
func (p *point) addPlaces(places map[*window.Window]pointPlace, ids *window.IDs, withShape bool) {
	first := p.windows[0]
	load := run.LoadText(first.Concurrency, first.RequestRate)
	if first.Status == "" {
		places[first] = pointPlace{name: load}
		return
	}

	rest := reason.LabelText(first.Labels)
	if withShape {
		rest = words(rest, p.shape.String())
	}
	pointID := words(load, rest)
	if load == "" {
		pointID = words(*first.WindowID, rest)
	}
	pointID = ids.Take(pointID)

	for i, w := range p.windows {
		name := pointID
		switch {
		case load == "":
			name = words(*w.WindowID, rest)
		case len(p.windows) > 1:
			name = fmt.Sprintf("%s #%d", pointID, i+1)
		}
		places[w] = pointPlace{pointID: pointID, repeat: int64(i + 1), name: name}
	}
}

func words(a, b string) string { return strings.TrimSpace(a + " " + b) }
