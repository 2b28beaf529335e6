package processor

import (
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// damageIn returns what the failed parts of compressed files do to a window. It follows the pass.
func (l *logDir) damageIn(w *window.Window) (problems []reason.Problem) {
	add := func(why *reason.Reason, format, damage string) {
		if damage != "" {
			problems = append(problems, reason.Problem{Detail: why.Detailf(format, damage)})
		}
	}
	add(reason.CaptureDamaged, "%s, so the servers' figures may be wrong", l.damagedDuring(schema.StreamMetrics, w))
	add(reason.BoundsDamaged, boundsDamaged, l.damagedUnderBounds(w))
	add(reason.GPUCaptureDamaged, "%s, so the GPUs' utilization and throttling are unknown", l.damagedDuring(schema.StreamGPU, w))
	return problems
}

const boundsDamaged = "%s, and the window's bounds were inferred from it"

// damagedDuring describes damage that bears on a window or on the doubt around its bounds, or returns "".
func (l *logDir) damagedDuring(stream schema.Stream, w *window.Window) string {
	if !w.Bounded() {
		return ""
	}
	doubtNS := int64(maybe.Or(w.UncertaintyS, 0) * 1e9)
	return l.capture.Damaged(stream, w.StartNS-doubtNS, w.EndNS+doubtNS)
}

// damagedUnderBounds describes damage in the records that placed a window, or returns "".
func (l *logDir) damagedUnderBounds(w *window.Window) string {
	if w.BoundsSource != schema.BoundsActivity {
		return ""
	}

	// The end was put at the servers' last work, and a wrong count may have shown or hidden some, up to the latest possible end.
	for _, span := range w.Search.PossibleEnds {
		if span.From <= w.End && w.End <= span.To {
			return l.capture.Damaged(schema.StreamMetrics, schema.Nanoseconds(w.End-w.UncertaintyS), schema.Nanoseconds(span.To))
		}
	}
	// The counts of the whole run placed it.
	return l.damagedDuring(schema.StreamMetrics, w)
}

// warningsOfDamagedBounds is for `power`, which reads the servers' records only to infer bounds.
func (l *logDir) warningsOfDamagedBounds() []string {
	told := &causes{}
	for _, w := range l.windows {
		if damage := l.damagedUnderBounds(w); damage != "" {
			told.add(l.places[w].name, reason.BoundsDamaged.Detailf(boundsDamaged, damage))
		}
	}
	return told.lines()
}
