package run

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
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
