package decide

import (
	"cmp"
	"maps"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/analysis/student"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// This file gives the keys that the first release's compare printed. They keep its stricter rules for what may be
// compared, beside those of mean.go, since scripts rely on their meaning.

// byConcurrency describes each concurrency of which neither configuration has several points, and names the other points.
func byConcurrency(m *matching) (compared []schema.ComparedPoint, leftOut []string) {
	inBase := byNamedConcurrency(m.base)
	inOther := byNamedConcurrency(m.other)
	concurrencies := slices.AppendSeq(slices.Collect(maps.Keys(inBase)), maps.Keys(inOther))
	slices.Sort(concurrencies)

	compared = []schema.ComparedPoint{}
	described := map[*point]bool{}
	for _, concurrency := range slices.Compact(concurrencies) {
		if len(inBase[concurrency]) > 1 || len(inOther[concurrency]) > 1 {
			continue
		}

		a, b := onlyPoint(inBase[concurrency]), onlyPoint(inOther[concurrency])
		whyNoB := missing
		areUnmatched := a != nil && b != nil && m.match[a] != b
		if areUnmatched && a.isBaseline() && !b.onlyFailed() {
			if slices.Contains(m.alike[a], b) {
				whyNoB = "another shape: " + shapeName(b.shape)
			}
			b = nil
		}

		described[a] = true
		described[b] = true
		compared = append(compared, schema.ComparedPoint{
			Concurrency:          concurrency,
			OutputTokensPerS:     strictChange(strictThroughput, a, b, whyNoB),
			JoulesPerOutputToken: strictChange(strictEnergy, a, b, whyNoB),
		})
	}

	for _, p := range slices.Concat(m.base, m.other) {
		if !described[p] && !p.onlyFailed() {
			leftOut = append(leftOut, p.name())
		}
	}
	slices.Sort(leftOut)
	return compared, slices.Compact(leftOut)
}

const missing = "missing"

func onlyPoint(points []*point) *point {
	if len(points) == 0 {
		return nil
	}
	return points[0]
}

func strictChange(pick picker, a, b *point, whyNoB string) (c schema.Change) {
	c.AProblem = new(missing)
	if a != nil {
		c.A, c.AProblem = a.strictMean(pick)
	}
	c.BProblem = &whyNoB
	if b != nil {
		c.B, c.BProblem = b.strictMean(pick)
	}

	c.ChangePercent = maybe.Ptr(100 * (maybe.Of(c.B) - maybe.Of(c.A)) / maybe.Of(c.A))
	return c
}

// strictMean returns either the mean of the repeats that pick accepts, or why there is none.
func (p *point) strictMean(pick picker) (figure *float64, problem *string) {
	var values []float64
	var reasons []string // those of the last repeat that completed, if one did
	for _, w := range p.windows {
		value, why := pick(w)
		if slices.Contains(w.Warnings, reason.ResultOverwritten.Code) { // both figures need the client's counts
			why = []string{reason.ResultOverwritten.Code}
		}

		if maybe.Known(value) {
			values = append(values, value)
		}
		if w.Completed() || p.onlyFailed() {
			reasons = why
		}
	}

	switch {
	case len(values) > 0:
		return maybe.Ptr(student.Of(values).Mean), nil
	case reason.OnlyAbsence(reasons):
		return nil, new(notMeasured)
	}
	return nil, new(invalidBy(reasons))
}

// A picker returns a window's figure, or NaN and the reasons why it has none to compare.
type picker func(*run.MeasuredWindow) (value float64, reasons []string)

// strictThroughput is the client's figure, so it needs no metrics; but those that there are must be valid.
func strictThroughput(w *run.MeasuredWindow) (float64, []string) {
	switch {
	case !w.Completed():
		return maybe.Unknown, []string{reason.WindowIncomplete.Code}
	case hasFaultyMetrics(w):
		return maybe.Unknown, w.MetricsReasons
	case !w.Valid:
		return maybe.Unknown, whyNotValid(w)
	case !maybe.Known(w.Figures.Value(clientThroughput)):
		return maybe.Unknown, w.PowerReasons // they say what is wrong with the result
	}
	return unlessInvalid(read(w, clientThroughput))
}

// strictEnergy needs valid power, and all the tokens to be the client's.
func strictEnergy(w *run.MeasuredWindow) (float64, []string) {
	switch {
	case !w.PowerValid || !maybe.Known(w.Figures.Value(energy)):
		return maybe.Unknown, w.PowerReasons
	case slices.Contains(w.Warnings, reason.OtherTraffic.Code):
		return maybe.Unknown, []string{reason.OtherTraffic.Code}
	}
	return unlessInvalid(read(w, energy))
}

func unlessInvalid(r reading) (float64, []string) {
	if r.grade == schema.GradeInvalid {
		return maybe.Unknown, r.reasons
	}
	return r.value, nil
}

// hasFaultyMetrics is false for a run without a capture.
func hasFaultyMetrics(w *run.MeasuredWindow) bool {
	return !w.MetricsValid && !reason.OnlyAbsence(w.MetricsReasons)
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
