// Package energy turns power readings, from a package or a log, into joules. For each
// window it decides whether they may be published, only estimated, or not given at all.
package energy

import (
	"slices"
	"strconv"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Meter judges the windows of one power package or log.
type Meter struct {
	Fleet  Fleet
	Faults []schema.Detail // of the readings as a whole
	NVML   bool

	// A log has neither of these.
	Exporters *stats.GPUs
	Stepped   func(startNS, endNS int64) *schema.ClockStep

	refreshS map[*audit.Device]float64
}

// Verdict is what a Meter says of one window.
type Verdict struct {
	Valid bool
	// Reasons and Warnings are codes, and Details has a few cases of each.
	Reasons  []string
	Warnings []string
	Details  []schema.Detail
	// Basis says why the energy is an estimate. It is "" if there is none.
	Basis string
	// Use knows nothing unless the energy is valid or estimated.
	Use *Use
}

// Judge returns the verdict on w.
func (m *Meter) Judge(w *window.Window) Verdict {
	covered, gaps := m.covers(w)
	faults := slices.Concat(w.Faults, ResultFaults(w), m.Faults)
	if w.Afterwards || w.BoundsSource == schema.BoundsActivity { // of other bounds, the audit has said it
		faults = append(faults, gaps...)
	}

	var warnings []schema.Detail
	if w.Bounded() {
		warnings = m.implausible(w)
	}

	v := Verdict{
		Valid:    covered && len(faults) == 0,
		Reasons:  schema.Codes(faults...),
		Warnings: schema.Codes(warnings...),
		Details:  schema.Fold(slices.Concat(faults, warnings)),
		Use:      &Use{},
	}

	span := window.Span{From: w.Start, To: w.End}
	if v.Valid {
		v.Use = measure(m.Fleet, span)
	} else if basis := basisOfEstimate(w, v.Reasons); covered && basis != "" {
		v.Basis = basis
		v.Use = estimate(m.Fleet, span, w.UncertaintyS)
	}
	return v
}

// covers reports whether the readings can be integrated over w.
func (m *Meter) covers(w *window.Window) (covered bool, gaps []schema.Detail) {
	if !w.Bounded() || !w.Placed() || len(m.Fleet) == 0 {
		return false, nil
	}
	gaps = m.Gaps(w)
	return len(gaps) == 0, gaps
}

// Gaps says where the readings do not cover w.
func (m *Meter) Gaps(w *window.Window) (faults []schema.Detail) {
	for _, gpu := range m.Fleet {
		_, gaps := gpu.Cover(w.Start, w.End)
		faults = append(faults, gaps...)
	}
	return faults
}

// basisOfEstimate returns "" if the window must have no estimate.
func basisOfEstimate(w *window.Window, codes []string) string {
	var bases []string
	if w.Afterwards {
		bases = append(bases, schema.BasisResultFlag)
	}

	for _, code := range codes {
		why := reason.Of(code)
		boundsSupplied := why == reason.ResultMismatch && w.BoundsSource == schema.BoundsActivity
		if why.Energy != reason.Estimates && !boundsSupplied {
			return ""
		}
		if why.Basis != "" {
			bases = append(bases, why.Basis)
		}
	}
	return strings.Join(bases, ",")
}

// ResultFaults are those by which InferenceX refuses a result that the contract accepts.
func ResultFaults(w *window.Window) (faults []schema.Detail) {
	result := w.Result
	if result == nil {
		return nil
	}

	if !result.HasBounds() {
		faults = append(faults, reason.BoundsInferred.Detailf("the client gave no wall-clock bounds, so they are inferred"))
	}
	if !result.CountsValid() {
		faults = append(faults, reason.InvalidTokenCounts.Detailf(
			"the result has completed %s, total_input_tokens %s and total_output_tokens %s, and each must be a positive whole number",
			countText(result.Completed), countText(result.InputTokens), countText(result.OutputTokens)))
	}
	if result.Concurrency != nil && w.Concurrency != nil && *result.Concurrency != float64(*w.Concurrency) {
		faults = append(faults, reason.OtherConcurrency.Detailf(
			"the result has max_concurrency %g, and its window %d", *result.Concurrency, *w.Concurrency))
	}
	return faults
}

func countText(count *float64) string {
	if count == nil {
		return "missing"
	}
	return strconv.FormatFloat(*count, 'f', -1, 64)
}
