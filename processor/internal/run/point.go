package run

import (
	"fmt"
	"slices"
	"strings"
)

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
