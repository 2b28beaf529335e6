package decide

import (
	"math"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/analysis/student"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// mean is one figure of a point, over the repeats in which it is valid.
type mean struct {
	student.Sample
	// low and high are the interval, or the bounds of a single repeat. They may be NaN.
	low, high float64
	// lowBound and highBound are the means of the repeats' bounds. Without any, both are Mean; an open end is infinite.
	lowBound, highBound float64
	hasBounds           bool

	grade       string // "" if no repeat has the figure
	reasons     []string
	fewRequests bool
	// isMeasured means that some repeat is no estimate, whatever the grade of them all.
	isMeasured bool
	// isOpenEnded means that of some repeat only a lower bound is known, as past a histogram's last bucket.
	isOpenEnded bool
	// scatter is nil unless the repeats disagree too much to tell the mean.
	scatter *schema.Scatter
}

// mean takes the name of a figure in the table.
func (p *point) mean(name string) mean {
	return p.meanBy(func(w *run.MeasuredWindow) reading { return read(w, name) })
}

func (p *point) meanBy(readFigure func(*run.MeasuredWindow) reading) mean {
	var usable []reading
	var repeats []repeat
	var m mean
	for _, w := range p.valid {
		switch r := readFigure(w); {
		case r.grade == "":
		case r.grade == schema.GradeInvalid:
			m.invalidate(r.reasons)
		case !maybe.Known(r.value):
			m.isOpenEnded = true
		default:
			usable = append(usable, r)
			repeats = append(repeats, repeat{window: w, value: r.value})
		}
	}
	if !p.isValid() {
		m.invalidate(p.whyNotValid())
	}

	if len(usable) > 0 && !m.isOpenEnded { // the mean of the others would be too low
		m = meanOf(usable)
		if m.N > 1 && m.relativeInterval() > 1 {
			m.scatter = p.scatterOf(repeats)
		}
		return m
	}
	m.Sample = student.Of(nil)
	m.low, m.high = maybe.Unknown, maybe.Unknown
	return m
}

func (m *mean) invalidate(reasons []string) {
	m.grade = schema.GradeInvalid
	m.reasons = distinct.Append(m.reasons, reasons...)
}

func meanOf(readings []reading) mean {
	m := mean{grade: schema.GradeMeasured}
	var values []float64
	for _, r := range readings {
		values = append(values, r.value)
		m.grade = worseGrade(m.grade, r.grade)
		m.isMeasured = m.isMeasured || r.grade == schema.GradeMeasured
		m.fewRequests = m.fewRequests || r.fewRequests

		low, high := r.bounds()
		m.hasBounds = m.hasBounds || maybe.Known(r.low)
		m.lowBound += low / float64(len(readings))
		m.highBound += maybe.Or(high, math.Inf(1)) / float64(len(readings))
	}

	m.Sample = student.Of(values)
	m.low, m.high = m.Interval()
	if m.N == 1 {
		m.low, m.high = readings[0].low, readings[0].high
	}
	return m
}

func (m mean) isKnown() bool { return m.N > 0 }

// relativeInterval is the ± of several repeats, as a share of their mean.
func (m mean) relativeInterval() float64 { return (m.high - m.Mean) / math.Abs(m.Mean) }

// span returns all that the true mean may be, by the interval and by the bounds. With neither, it is the mean itself.
func (m mean) span() (least, most float64) {
	least, most = maybe.Or(m.low, m.Mean), maybe.Or(m.high, m.Mean)
	if m.hasBounds {
		return min(least, m.lowBound), max(most, m.highBound)
	}
	return least, most
}

func (m mean) spans(value float64) bool {
	least, most := m.span()
	return least <= value && value <= most
}

// boundsOverlap goes by the figures' own bounds. An interval is none: that of two repeats would excuse nearly anything.
func (m mean) boundsOverlap(other mean) bool {
	return (m.hasBounds || other.hasBounds) && m.lowBound <= other.highBound && other.lowBound <= m.highBound
}

// problem says why there is no mean, or is "".
func (m mean) problem() string {
	switch {
	case m.isKnown():
		return ""
	case m.isOpenEnded:
		return "past the last bucket of the servers' histogram"
	case m.grade == schema.GradeInvalid:
		return invalidBy(m.reasons)
	}
	return notMeasured
}

const notMeasured = "not measured"

func invalidBy(codes []string) string {
	if len(codes) == 0 {
		return "invalid"
	}
	return "invalid: " + strings.Join(codes, ", ")
}

func (m mean) describe() schema.PointFigure {
	described := schema.PointFigure{
		N:           m.N,
		Mean:        maybe.Ptr(m.Mean),
		Low:         maybe.Ptr(m.low),
		High:        maybe.Ptr(m.high),
		Problem:     m.problem(),
		FewRequests: m.fewRequests,
		Scatter:     m.scatter,
	}
	if m.grade != "" {
		described.Grade = new(m.grade)
	}
	if m.hasBounds {
		least, most := m.span()
		described.Least = maybe.Ptr(least)
		described.Most = maybe.Ptr(most)
	}
	return described
}
