package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// axis is the part of the load that a sweep varies.
type axis struct {
	load     func(*run.MeasuredWindow) float64
	rest     func(*run.MeasuredWindow) string // the other part of the load, which stays the same
	describe func(load float64) string
}

var axes = []*axis{
	{
		load:     func(w *run.MeasuredWindow) float64 { return maybe.Of(w.Concurrency) },
		rest:     func(w *run.MeasuredWindow) string { return run.LoadText(nil, w.RequestRate) },
		describe: func(load float64) string { return fmt.Sprintf("concurrency %.0f", load) },
	},
	{
		load:     func(w *run.MeasuredWindow) float64 { return maybe.Of(w.RequestRate) },
		rest:     func(w *run.MeasuredWindow) string { return run.LoadText(w.Concurrency, nil) },
		describe: func(load float64) string { return fmt.Sprintf("%.6g requests a second", load) },
	},
}

// sweep is the valid points that differ only along one axis.
type sweep struct {
	axis   *axis
	shared string // their labels, and the rest of their load
	shape  run.Shape
	steps  []step // by load

	// otherShapes means that only its shape tells it from another sweep.
	otherShapes bool
}

// step is one point of a sweep.
type step struct {
	load       float64
	throughput float64             // the mean of its valid repeats
	window     *run.MeasuredWindow // the first of those
	// worst and best are the least and the most throughput of a repeat.
	worst, best float64
	// hadOtherTraffic means that others' traffic took a part of some repeat's throughput.
	hadOtherTraffic bool
}

func sweeps(r *run.Run) (all []*sweep) {
	points := r.Points()
	for _, a := range axes {
		alike := map[string][]*sweep{} // by what they share
		for _, point := range points {
			st, found := stepOf(point, a)
			if !found {
				continue
			}

			shared := strings.TrimSpace(a.rest(st.window) + " " + reason.LabelText(st.window.Labels))
			s := sweepOfShape(alike[shared], st.window.Shape())
			if s == nil {
				s = &sweep{axis: a, shared: shared, shape: st.window.Shape()}
				alike[shared] = append(alike[shared], s)
				all = append(all, s)
			}
			s.steps = append(s.steps, st)
		}

		for _, group := range alike {
			for _, s := range group {
				s.otherShapes = len(group) > 1
				slices.SortStableFunc(s.steps, func(a, b step) int { return cmp.Compare(a.load, b.load) })
			}
		}
	}
	return all
}

// sweepOfShape returns the first that a shape joins, or nil.
func sweepOfShape(sweeps []*sweep, shape run.Shape) *sweep {
	for _, s := range sweeps {
		if shape.Joins(s.shape) {
			return s
		}
	}
	return nil
}

func stepOf(point *run.Point, a *axis) (st step, found bool) {
	var throughputs []float64
	for _, w := range point.Valid() {
		if grade, _ := w.Figures.GradeOf("output_tokens_per_s"); grade == schema.GradeMeasured {
			st.window = cmp.Or(st.window, w)
			st.hadOtherTraffic = st.hadOtherTraffic || lostThroughputToOthers(w)
			throughputs = append(throughputs, w.Figures.Value("output_tokens_per_s"))
		}
	}
	if st.window == nil {
		return st, false
	}

	st.load = a.load(st.window)
	st.throughput = mean(throughputs)
	st.worst = slices.Min(throughputs)
	st.best = slices.Max(throughputs)
	return st, st.load > 0 && st.throughput > 0
}

// lostThroughputToOthers reports whether others' traffic took enough to fake a plateau, or to hide one.
func lostThroughputToOthers(w *run.MeasuredWindow) bool {
	tokens, found := w.Mismatch("output_tokens")
	return found && tokens.Servers >= (1+plateauGain)*tokens.Client
}

// qualifier tells the sweep from the others, as in " with cache=warm". It is "" if nothing needs to.
func (s *sweep) qualifier() string {
	text := s.shared
	if s.otherShapes {
		text = strings.TrimSpace(text + " " + s.shape.String())
	}
	if text == "" {
		return ""
	}
	return " with " + text
}

// mean returns the mean of the known values, or NaN.
func mean(values []float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !maybe.Known(v) })
	var sum float64
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
