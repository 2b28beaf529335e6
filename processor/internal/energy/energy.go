// Package energy integrates GPU power over each window, and decides whether the
// result may be published, only estimated, or not given at all.
package energy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/gpus"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// Meter judges the windows of one power package or nvidia-smi log.
type Meter struct {
	Fleet  []GPU
	Faults []schema.Detail // of the package
	NVML   bool
	// Counters and Stepped may be nil.
	Counters *gpus.Tracker
	Stepped  func(startNS, endNS int64) *schema.ClockStep

	refreshS map[*audit.Device]float64
}

// Window is the verdict on one window, and the energy behind it.
type Window struct {
	schema.PowerWindow
	Joules []float64 // by GPU of the Fleet; nil if they are neither valid nor estimated
}

// Judge returns the verdict on w.
func (m *Meter) Judge(w *sweep.Window) Window {
	faults := slices.Concat(w.Faults, ResultFaults(w), m.Faults)
	var coverage []schema.Detail
	covered := w.Bounded() && len(m.Fleet) > 0 && maybe.Known(w.UncertaintyS)
	for i := 0; covered && i < len(m.Fleet); i++ {
		_, more := m.Fleet[i].Cover(w.Start, w.End)
		coverage = append(coverage, more...)
	}
	if w.Afterwards || w.Source == schema.BoundsActivity { // the audit has not seen these bounds
		faults = append(faults, coverage...)
	}
	covered = covered && len(coverage) == 0

	out := Window{PowerWindow: schema.PowerWindow{Bounds: w.Bounds(), PowerValid: len(faults) == 0 && covered}}
	var warnings []schema.Detail
	if w.Bounded() {
		warnings = m.implausible(w)
	}
	out.Reasons, out.Warnings, out.Details = schema.Codes(faults...), schema.Codes(warnings...), schema.Fold(slices.Concat(faults, warnings))
	if out.PowerValid {
		out.Joules = m.integrate(w.Start, w.End)
		out.Energy = m.figures(w, out.Joules)
		m.addQuantiles(w, &out.Energy)
	} else if basis := estimateBasis(w, out.Reasons); covered && basis != "" {
		out.Joules = m.integrate(w.Start, w.End)
		out.Estimate = m.estimate(w, out.Joules, basis)
	}
	return out
}

// ResultFaults are those by which InferenceX refuses a result that the contract accepts.
func ResultFaults(w *sweep.Window) (faults []schema.Detail) {
	r := w.Result
	if r == nil {
		return nil
	}
	if !r.HasBounds() {
		faults = append(faults, schema.Detail{Code: schema.WindowBoundsInferred, Message: "the client gave no wall-clock bounds, so they are inferred"})
	}
	if !r.CountsValid() {
		faults = append(faults, schema.Detail{Code: schema.InvalidTokenCounts, Message: fmt.Sprintf(
			"the result has completed %v, total_input_tokens %v and total_output_tokens %v, and each must be a positive whole number: see the client's log",
			show(r.Completed), show(r.InputTokens), show(r.OutputTokens))})
	}
	if r.Concurrency != nil && w.Concurrency != nil && *r.Concurrency != float64(*w.Concurrency) {
		faults = append(faults, schema.Detail{Code: schema.WindowForResultMissing, Message: fmt.Sprintf(
			"the result has max_concurrency %g, and its window %d: give `srt-capture window` the client's concurrency", *r.Concurrency, *w.Concurrency)})
	}
	return faults
}

func show(count *float64) string {
	if count == nil {
		return "missing"
	}
	return strconv.FormatFloat(*count, 'f', -1, 64)
}

// excuses lists the reasons that leave a window's readings and bounds sound,
// and the basis of estimate that each gives, if any.
var excuses = map[string]string{
	schema.WindowBoundsInferred: schema.BasisInferredBounds,
	schema.ConflictingRoles:     schema.BasisSharedGPU,
	schema.ManifestNotComplete:  schema.BasisUnfinished,

	schema.CollectorInterrupted: "", schema.CollectorException: "", schema.CollectorJoinTimeout: "", schema.ChildReapTimeout: "",
	schema.ExporterExited: "", schema.WindowMissing: "", schema.WindowUnexpected: "", schema.WindowArtifactInvalid: "",
	schema.InvalidTokenCounts: "",
}

// estimateBasis returns "" if the window must have no estimate.
func estimateBasis(w *sweep.Window, reasons []string) string {
	var bases []string
	if w.Afterwards {
		bases = append(bases, schema.BasisResultFlag)
	}
	for _, code := range reasons {
		basis, excused := excuses[code]
		if !excused && (code != schema.WindowResultMismatch || w.Source != schema.BoundsActivity) {
			return ""
		}
		if basis != "" {
			bases = append(bases, basis)
		}
	}
	return strings.Join(bases, ",")
}

func (m *Meter) integrate(start, end float64) []float64 {
	joules := make([]float64, len(m.Fleet))
	for i, g := range m.Fleet {
		joules[i] = integral(g.Readings, start, end)
	}
	return joules
}

// ofRole returns the energy and the number of a role's GPUs; "" is all GPUs.
// If any GPU serves two roles, no role has figures.
func (m *Meter) ofRole(joules []float64, role string) (sum, count float64) {
	sum = maybe.Unknown
	for i, g := range m.Fleet {
		if role != "" && len(g.Roles) > 1 {
			return maybe.Unknown, 0
		}
		if role == "" || slices.Contains(g.Roles, role) {
			sum, count = maybe.Add(sum, joules[i]), count+1
		}
	}
	return sum, count
}

func (m *Meter) figures(w *sweep.Window, joules []float64) schema.Energy {
	seconds, requests, input, output := w.DurationS(), maybe.Unknown, maybe.Unknown, maybe.Unknown
	if r := cmp.Or(w.Result, &schema.Result{}); r.CountsValid() {
		requests, input, output = *r.Completed, *r.InputTokens, *r.OutputTokens
	}
	total, all := m.ofRole(joules, "")
	prefill, prefills := m.ofRole(joules, schema.RolePrefill)
	decode, decodes := m.ofRole(joules, schema.RoleDecode)
	agg, aggs := m.ofRole(joules, schema.RoleAgg)
	p := maybe.Ptr
	return schema.Energy{
		TotalGPUEnergyJ: p(total), AvgTotalGPUPowerW: p(total / seconds), AvgPowerW: p(total / seconds / all),
		JoulesPerSuccessfulQuery: p(total / requests), JoulesPerTotalToken: p(total / (input + output)),
		JoulesPerInputToken: p(total / input), JoulesPerOutputToken: p(total / output),
		PrefillGPUEnergyJ: p(prefill), PrefillAvgPowerW: p(prefill / seconds / prefills), PrefillJoulesPerInputToken: p(prefill / input),
		DecodeGPUEnergyJ: p(decode), DecodeAvgPowerW: p(decode / seconds / decodes), DecodeJoulesPerOutputToken: p(decode / output),
		AggGPUEnergyJ: p(agg), AggAvgPowerW: p(agg / seconds / aggs), AggJoulesPerInputToken: p(agg / input), AggJoulesPerOutputToken: p(agg / output),
	}
}

func (m *Meter) addQuantiles(w *sweep.Window, e *schema.Energy) {
	devices := make([]*audit.Device, len(m.Fleet))
	for i, g := range m.Fleet {
		devices[i] = g.Device
	}
	curve := totalCurve(devices, w.Start, w.End)
	e.P75TotalGPUPowerW, e.P90TotalGPUPowerW = maybe.Ptr(quantile(curve, 0.75)), maybe.Ptr(quantile(curve, 0.9))
}

// estimate gives as uncertainty how far the energy moves when the window slides by its own.
func (m *Meter) estimate(w *sweep.Window, joules []float64, basis string) schema.Estimate {
	e, uncertainty := m.figures(w, joules), 0.0
	for _, shift := range []float64{-w.UncertaintyS, w.UncertaintyS} {
		shifted, _ := m.ofRole(m.integrate(w.Start+shift, w.End+shift), "")
		uncertainty = max(uncertainty, math.Abs(shifted-maybe.Of(e.TotalGPUEnergyJ)))
	}
	return schema.Estimate{
		EstimatedBasis: &basis, EstimatedUncertaintyJ: maybe.Ptr(uncertainty),
		EstimatedTotalGPUEnergyJ: e.TotalGPUEnergyJ, EstimatedAvgTotalGPUPowerW: e.AvgTotalGPUPowerW, EstimatedAvgPowerW: e.AvgPowerW,
		EstimatedJoulesPerSuccessfulQuery: e.JoulesPerSuccessfulQuery, EstimatedJoulesPerTotalToken: e.JoulesPerTotalToken,
		EstimatedJoulesPerInputToken: e.JoulesPerInputToken, EstimatedJoulesPerOutputToken: e.JoulesPerOutputToken,
		EstimatedPrefillGPUEnergyJ: e.PrefillGPUEnergyJ, EstimatedDecodeGPUEnergyJ: e.DecodeGPUEnergyJ, EstimatedAggGPUEnergyJ: e.AggGPUEnergyJ,
	}
}

// Report returns the verdict on a package. faults are all that bear on publication.
func Report(faults []schema.Detail, windows []schema.PowerWindow) *schema.PowerReport {
	report := &schema.PowerReport{
		PublicationValid: len(faults) == 0, Reasons: schema.Codes(faults...), Details: schema.Fold(faults),
		Warnings: []string{}, Windows: append([]schema.PowerWindow{}, windows...),
	}
	for _, w := range windows {
		for _, code := range w.Warnings {
			if !slices.Contains(report.Warnings, code) {
				report.Warnings = append(report.Warnings, code)
			}
		}
	}
	return report
}
