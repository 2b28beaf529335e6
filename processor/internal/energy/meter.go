// Package energy turns power readings, from a package or a log, into joules. For each window it
// gives two verdicts: the power contract's, for those who publish, and how far the joules can be trusted.
package energy

import (
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Meter judges the windows of one power package or log.
type Meter struct {
	Fleet Fleet
	// Faults are those of the package or log as a whole, and ReadingFaults those of them that concern the readings.
	Faults        []schema.Detail
	ReadingFaults []schema.Detail
	NVML          bool
	// Renamed means that a later attempt has renamed the package, and so may have written over its results.
	Renamed bool

	// Exporters has what the exporters, or the log, say of the GPUs beside power.
	Exporters *stats.GPUs
	// MadeTokens reports whether a worker is known to have worked in a window. It may be nil.
	MadeTokens func(w *window.Window, worker string) bool
	// These are set for a log. They say why that cannot be integrated over a window, and what else is odd in it there.
	LogFaults, LogDoubts func(*window.Window) []schema.Detail

	// These may be nil.
	Manifest *schema.Manifest
	Stepped  func(startNS, endNS int64) *schema.ClockStep
	// OfOtherAttempt reports whether a window's attempt has none of the packages that were read.
	OfOtherAttempt func(*window.Window) bool
	// Unmeasured returns the GPUs that served a window beside those of Fleet.
	Unmeasured func(*window.Window) Fleet
	// Plan returns that of a window. Fleet lacks those of its GPUs that are measured with their card, such as a second die.
	Plan func(*window.Window) schema.Plan

	// These take all of a GPU's readings, and so are worked out once.
	refreshes       map[*audit.Device]refresh
	unsoundCounters map[*audit.Device]bool
}

func (m *Meter) isOfLog() bool { return m.LogFaults != nil }

// Verdict is what a Meter says of one window.
type Verdict struct {
	Contract ContractVerdict

	// Use knows nothing unless the readings can be integrated over the window.
	Use *Use
	// Gaps says why they cannot, where that is the window's own trouble.
	Gaps []schema.Detail
	// Warnings are about readings that are hard to believe.
	Warnings []schema.Detail
	// Limits are all the cases that keep the energy from being measured.
	Limits []schema.Detail
}

// Judge returns the verdict on w.
func (m *Meter) Judge(w *window.Window) Verdict {
	v := Verdict{Use: &Use{}}
	measurable := w.Bounded() && w.Placed() && len(m.Fleet) > 0
	if measurable {
		v.Gaps = m.whyNotCovered(w)
	}
	if w.Bounded() {
		v.Warnings = m.warnings(w)
	}

	covered := measurable && len(v.Gaps) == 0
	v.Contract = m.byContract(w, covered, v.Gaps, v.Warnings)
	v.Limits = slices.Concat(m.ReadingFaults, v.Gaps, withEffect(v.Warnings))
	if w.Completed() && !w.Exact() {
		v.Limits = append(v.Limits, reason.BoundsInferred.Detail())
	}

	unsound := len(reason.With(reason.Invalidates, reason.Energy, schema.Codes(m.ReadingFaults...))) > 0
	hadResult := w.Result != nil || w.ResultOverwritten
	if !covered || unsound || !w.Completed() || !hadResult {
		return v
	}

	v.Limits = append(v.Limits, m.fewReadings(w)...)
	v.Use = measure(m.Fleet, spanOf(w))
	if len(v.Limits) > 0 || v.Contract.Basis != "" {
		v.Use.addBounds(w.UncertaintyS, m.staleness(w))
	}
	return v
}

func (m *Meter) warnings(w *window.Window) []schema.Detail {
	warnings := slices.Concat(m.aboveLimit(w), m.wrongGPUs(w), m.implausible(w), m.leftOut(w))
	if m.LogDoubts != nil {
		warnings = append(warnings, m.LogDoubts(w)...)
	}
	return warnings
}

// withEffect returns the warnings that change the grade of energy.
func withEffect(warnings []schema.Detail) []schema.Detail {
	hasNoEffect := func(d schema.Detail) bool { return reason.Of(d.Code).Energy < reason.Estimates }
	return slices.DeleteFunc(slices.Clone(warnings), hasNoEffect)
}

// Gaps says where the readings do not cover w.
func (m *Meter) Gaps(w *window.Window) (faults []schema.Detail) {
	if m.isOfLog() {
		return m.LogFaults(w)
	}

	for _, gpu := range m.Fleet {
		_, gaps := gpu.Cover(w.Start, w.End)
		faults = append(faults, gaps...)
	}
	return faults
}

// whyNotCovered is Gaps, except that it says only once that the readings are of another attempt.
func (m *Meter) whyNotCovered(w *window.Window) []schema.Detail {
	gaps := m.Gaps(w)
	if len(gaps) > 0 && m.OfOtherAttempt != nil && m.OfOtherAttempt(w) {
		return one(reason.OtherAttempt.Detail())
	}
	return gaps
}

func (m *Meter) leftOut(w *window.Window) []schema.Detail {
	if m.Unmeasured == nil {
		return nil
	}
	others := m.Unmeasured(w)
	if len(others) == 0 {
		return nil
	}

	return one(reason.GPUsOfOtherSidecar.Detailf("the energy leaves out %d of %d GPUs, such as %s, whose sidecar collected no power",
		len(others), len(others)+len(m.Fleet), others[0]))
}

func (m *Meter) fewReadings(w *window.Window) []schema.Detail {
	for _, gpu := range m.Fleet {
		if len(readingsIn(gpu, w)) < 2 {
			return one(reason.FewReadings.Detail())
		}
	}
	return nil
}

func one(detail schema.Detail) []schema.Detail { return []schema.Detail{detail} }
