package energy

import (
	"slices"
	"strconv"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// ContractVerdict is what `srt-process power` says of a window: whether its energy may be published.
type ContractVerdict struct {
	Valid bool
	// Reasons are codes, and Details has a few cases of each, and of each warning.
	Reasons []string
	Details []schema.Detail
	// Basis says why the energy is given as an estimate. It is "" if it is not.
	Basis string
}

func (m *Meter) byContract(w *window.Window, covered bool, gaps, warnings []schema.Detail) ContractVerdict {
	faults := slices.Concat(m.WindowFaults(w), resultFaults(w), m.Faults)
	if w.Package == nil || !w.Exact() || m.isOfLog() { // of other bounds, the audit has said it
		faults = append(faults, gaps...)
	}

	v := ContractVerdict{
		Valid:   covered && len(faults) == 0,
		Reasons: schema.Codes(faults...),
		Details: schema.Fold(slices.Concat(faults, warnings)),
	}
	if covered && !v.Valid {
		v.Basis = m.basisOfEstimate(w, v.Reasons)
	}
	return v
}

// WindowFaults returns the faults of a window's own files. A log needs none of those files, once the window has its result.
func (m *Meter) WindowFaults(w *window.Window) []schema.Detail {
	if m.isOfLog() && w.Completed() && w.Result != nil {
		return clockFaults(w)
	}
	return WindowFaults(w)
}

// WindowFaults returns what the audit has found in a window's own files, or would find.
func WindowFaults(w *window.Window) []schema.Detail {
	if w.Package != nil {
		return w.Package.Faults
	}
	return slices.Concat(clockFaults(w), w.NotInPackage)
}

func clockFaults(w *window.Window) []schema.Detail {
	if w.Completed() && w.Exact() && w.Result != nil {
		return audit.CheckClock(w.Start, w.End, *w.Result.DurationS)
	}
	return nil
}

// basisOfEstimate returns "" if the window must have no estimate.
func (m *Meter) basisOfEstimate(w *window.Window, codes []string) string {
	var bases []string
	if w.Afterwards {
		bases = append(bases, schema.BasisResultFlag)
	}

	overwritten := false
	for _, code := range codes {
		why := reason.Of(code)
		boundsSupplied := why == reason.ResultMismatch && !w.Exact()
		if m.laterAttemptExplains(w, why) && !boundsSupplied {
			overwritten = true
			continue
		}

		if !why.AllowsEstimate && !boundsSupplied {
			return ""
		}
		if why.Basis != "" {
			bases = append(bases, why.Basis)
		}
	}

	if overwritten {
		bases = append(bases, basisOverwritten)
	}
	return strings.Join(bases, ",")
}

// basisOverwritten is that of a window in a package whose results a later attempt has written over.
const basisOverwritten = "results_overwritten"

// laterAttemptExplains reports whether a fault follows from a later attempt's results, and says nothing against the readings.
func (m *Meter) laterAttemptExplains(w *window.Window, why *reason.Reason) bool {
	switch why {
	case reason.ResultMismatch, reason.ResultMissing:
		return w.ResultOverwritten
	case reason.EvidenceMismatch:
		return m.Renamed && !slices.Contains(schema.Codes(m.ReadingFaults...), why.Code)
	}
	return false
}

// resultFaults are those by which InferenceX refuses a result that the contract accepts.
func resultFaults(w *window.Window) (faults []schema.Detail) {
	result := w.Result
	if result == nil || !w.Completed() {
		return nil
	}

	if !w.Exact() {
		faults = append(faults, reason.BoundsInferred.Detailf("the client gave no exact bounds, so they are inferred"))
	}
	if !result.CountsValid() {
		faults = append(faults, reason.InvalidTokenCounts.Detailf(
			"the result has completed %s, total_input_tokens %s and total_output_tokens %s, and each must be a positive whole number",
			countText(result.Completed), countText(result.InputTokens), countText(result.OutputTokens)))
	}
	if result.Concurrency != nil && w.NamedConcurrency != 0 && *result.Concurrency != float64(w.NamedConcurrency) {
		faults = append(faults, reason.OtherConcurrency.Detailf(
			"the result has max_concurrency %g, and its window %d", *result.Concurrency, w.NamedConcurrency))
	}
	return faults
}

func countText(count *float64) string {
	if count == nil {
		return "missing"
	}
	return strconv.FormatFloat(*count, 'f', -1, 64)
}
