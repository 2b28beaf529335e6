package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// load is what the repeats of a point share, beside their shape. A concurrency or a rate is 0 if there is none.
type load struct {
	concurrency int64
	rate        float64
	labels      string
}

func loadOf(w *run.MeasuredWindow) load {
	return load{
		concurrency: *cmp.Or(w.Concurrency, new(int64(0))),
		rate:        *cmp.Or(w.RequestRate, new(0.0)),
		labels:      run.LabelText(w.Labels),
	}
}

func (l load) compare(other load) int {
	return cmp.Or(
		cmp.Compare(l.concurrency, other.concurrency),
		cmp.Compare(l.rate, other.rate),
		cmp.Compare(l.labels, other.labels),
	)
}

// point is the windows of a configuration that have one load, labels and shape.
type point struct {
	config  string
	load    load
	shape   run.Shape // that of its first window
	windows []*run.MeasuredWindow
	valid   []*run.MeasuredWindow
	// hasSiblings means that only its shape tells it from another point of its configuration.
	hasSiblings bool
}

// points groups the windows of all runs by the rule that holds within one, and returns the points in order of load.
func (c *Configuration) points() (points []*point) {
	byLoad := map[load][]*run.MeasuredWindow{}
	for _, m := range c.inOrderOfTime() {
		for _, w := range m.windows {
			if knowsItsLoad(w) {
				byLoad[loadOf(w)] = append(byLoad[loadOf(w)], w)
			}
		}
	}

	for _, l := range slices.SortedFunc(maps.Keys(byLoad), load.compare) {
		groups := run.GroupByShape(byLoad[l], (*run.MeasuredWindow).Shape)
		for _, group := range groups {
			points = append(points, &point{
				config:      c.name,
				load:        l,
				shape:       group.Shape,
				windows:     group.Members,
				valid:       (&run.Point{Windows: group.Members}).Valid(),
				hasSiblings: len(groups) > 1,
			})
		}
	}
	return points
}

// knowsItsLoad is false for a window that was never written, or that ended before it told its load.
func knowsItsLoad(w *run.MeasuredWindow) bool {
	return w.PointID != nil && (w.ClientDurationS != nil || w.Concurrency != nil)
}

func (p *point) first() *run.MeasuredWindow { return p.windows[0] }

func (p *point) isValid() bool { return len(p.valid) > 0 }

// isOverloaded reports whether a valid repeat did not sustain its request rate.
func (p *point) isOverloaded() bool { return p.hasProblem(reason.RateNotSustained) }

// isDisputed reports whether the servers counted other work than the client in a valid repeat.
func (p *point) isDisputed() bool { return p.hasProblem(reason.ClientServerMismatch) }

func (p *point) hasProblem(why *reason.Reason) bool {
	isThatOne := func(problem reason.Problem) bool { return problem.Code == why.Code }
	return slices.ContainsFunc(p.valid, func(w *run.MeasuredWindow) bool { return slices.ContainsFunc(w.Problems, isThatOne) })
}

func (p *point) invalidRepeats() int { return len(p.windows) - len(p.valid) }

// validShare gives a phrase such as "only 1 valid repeat of 5".
func (p *point) validShare(valid int) string {
	return fmt.Sprintf("only %s of %d", reason.HowMany(valid, "valid repeat"), len(p.windows))
}

// loadName is the point's name without its shape.
func (p *point) loadName() string {
	text := cmp.Or(run.LoadText(p.first().Concurrency, p.first().RequestRate), "no set load")
	return strings.TrimSpace(text + " " + p.load.labels)
}

// name tells the point from the others of its configuration.
func (p *point) name() string {
	if p.hasSiblings {
		return p.loadName() + " " + p.shape.String()
	}
	return p.loadName()
}

func (p *point) describe() schema.Point {
	labels := map[string]string{}
	maps.Copy(labels, p.first().Labels)
	return schema.Point{
		Config:       p.config,
		Name:         p.name(),
		Concurrency:  p.first().Concurrency,
		RequestRate:  p.first().RequestRate,
		Labels:       labels,
		InputLength:  maybe.Ptr(p.shape.Input),
		OutputLength: maybe.Ptr(p.shape.Output),
	}
}

// namedConcurrency is the one by which the first release knew the point, or 0. It took that of --concurrency for a rate.
func (p *point) namedConcurrency() int64 {
	return cmp.Or(p.load.concurrency, int64(p.first().NamedConcurrency))
}

// byNamedConcurrency leaves out a point that only failed, beside one that completed: it may not know its whole load.
func byNamedConcurrency(points []*point) map[int64][]*point {
	groups := map[int64][]*point{}
	for _, p := range points {
		if concurrency := p.namedConcurrency(); concurrency != 0 {
			groups[concurrency] = append(groups[concurrency], p)
		}
	}

	for concurrency, group := range groups {
		if completed := slices.DeleteFunc(slices.Clone(group), (*point).onlyFailed); len(completed) > 0 {
			groups[concurrency] = completed
		}
	}
	return groups
}

func (p *point) onlyFailed() bool {
	return !slices.ContainsFunc(p.windows, (*run.MeasuredWindow).Completed)
}

func shapeName(shape run.Shape) string { return cmp.Or(shape.String(), "unknown lengths") }
