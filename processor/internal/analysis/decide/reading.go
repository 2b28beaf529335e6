package decide

import (
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/analysis"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// reading is one figure of one window. Its numbers may be NaN.
type reading struct {
	value, low, high float64
	grade            string // "" if the window lacks the figure
	reasons          []string
	fewRequests      bool
}

// neverZero has the figures of which 0 is no measurement, with the reason.
var neverZero = map[string]*reason.Reason{
	throughput:       reason.InvalidTokenCounts,
	throughputPerGPU: reason.InvalidTokenCounts,
	clientThroughput: reason.InvalidTokenCounts,
	energy:           reason.PowerZero,
}

func read(w *run.MeasuredWindow, name string) reading {
	r := reading{
		value:       w.Figures.Value(name),
		low:         w.Figures.Low(name),
		high:        w.Figures.High(name),
		fewRequests: analysis.HasFewRequestsFor(w, name),
	}
	r.grade, r.reasons = w.Figures.GradeOf(name)

	switch why := neverZero[name]; {
	case r.grade == schema.GradeInvalid:
	case why != nil && r.value <= 0:
		r.grade = schema.GradeInvalid
		r.reasons = []string{why.Code}
	case r.grade == "" && hasFaultyEnergy(w, name):
		r.grade = schema.GradeInvalid
		r.reasons = w.PowerReasons
	}
	return r
}

// hasFaultyEnergy tells energy that faulty readings left without a value from energy that was not measured.
func hasFaultyEnergy(w *run.MeasuredWindow, name string) bool {
	isEnergy := name == energy || name == watts
	return isEnergy && w.HasEnergyGrade(schema.GradeInvalid)
}

// bounds returns the value itself for a figure that has none.
func (r reading) bounds() (low, high float64) {
	if !maybe.Known(r.low) {
		return r.value, r.value
	}
	return r.low, r.high
}

// worseGrade takes "", for a figure that is lacking, as worse than any.
func worseGrade(a, b string) string {
	fromWorst := []string{"", schema.GradeInvalid, schema.GradeEstimated, schema.GradeMeasured}
	if slices.Index(fromWorst, a) < slices.Index(fromWorst, b) {
		return a
	}
	return b
}
