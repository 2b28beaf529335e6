package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"srtscope/internal/distinct"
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
	l := load{labels: reason.LabelText(w.Labels)}
	if w.Concurrency != nil {
		l.concurrency = *w.Concurrency
	}
	if w.RequestRate != nil {
		l.rate = *w.RequestRate
	}
	return l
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
	// dirs has the run of each window.
	dirs map[*run.MeasuredWindow]string
}

// points groups the windows of all runs by the rule that holds within one, and returns the points in order of load.
func (c *Configuration) points() (points []*point) {
	byLoad := map[load][]*run.MeasuredWindow{}
	dirs := map[*run.MeasuredWindow]string{}
	for _, m := range c.inOrderOfTime() {
		for _, w := range m.windows {
			if knowsItsLoad(w) {
				l := loadOf(w)
				byLoad[l] = append(byLoad[l], w)
				dirs[w] = m.Dir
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
				dirs:        dirs,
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

func (p *point) onlyFailed() bool {
	return !slices.ContainsFunc(p.windows, (*run.MeasuredWindow).Completed)
}

func shapeName(shape run.Shape) string { return cmp.Or(shape.String(), "unknown lengths") }

// isBaseline is false for a point that is not valid or that served nothing, since no other need match that.
func (p *point) isBaseline() bool {
	return p.isValid() && p.mean(throughput).grade != schema.GradeInvalid
}

func (p *point) hasValidMetrics() bool {
	return slices.ContainsFunc(p.valid, func(w *run.MeasuredWindow) bool { return w.MetricsValid })
}

// metricsFaults returns none if the metrics of any valid repeat are valid, or were not captured.
func (p *point) metricsFaults() (codes []string) {
	for _, w := range p.valid {
		if !hasFaultyMetrics(w) {
			return nil
		}
		codes = append(codes, w.MetricsReasons...)
	}
	return distinct.Of(codes)
}

func (p *point) whyNotValid() (codes []string) {
	for _, w := range p.windows {
		codes = append(codes, whyNotValid(w)...)
	}
	return distinct.Of(codes)
}
