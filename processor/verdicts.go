package processor

import (
	"cmp"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// basisOfOthers is the estimated_basis of energy that no limit of its own keeps from being published.
const basisOfOthers = "not_publishable"

// verdicts settles whether one window is valid, and its metrics, and its power.
type verdicts struct {
	window   *window.Window
	power    energy.Verdict
	hasPower bool
	// fromLog means that the readings are a log's. The window then counts as outside any package.
	fromLog bool

	// What settle found.
	powerValid    bool
	energyGrade   string
	energyReasons []string
}

// problemsOf returns what is wrong with a window's run, and with its result.
func problemsOf(w *window.Window) (problems []reason.Problem) {
	details := w.Problems()
	for _, fault := range energy.WindowFaults(w) {
		if fault.Code == reason.ClockMismatch.Code {
			details = append(details, fault)
		}
	}

	for _, detail := range details {
		problems = append(problems, reason.Problem{Detail: detail})
	}
	return problems
}

// settle sets all the verdicts in a window's row, from its problems.
func (v *verdicts) settle(w *run.MeasuredWindow, problems []reason.Problem) {
	w.Problems = problems
	w.MetricsReasons = []string{}
	w.Warnings = schema.Codes(v.power.Warnings...)

	var codes, spoiling []string
	for _, problem := range problems {
		why := reason.Of(problem.Code)
		codes = distinct.Append(codes, problem.Code)
		if why.Spoils {
			spoiling = append(spoiling, problem.Code)
		}

		if why.Servers == reason.Invalidates {
			w.MetricsReasons = distinct.Append(w.MetricsReasons, problem.Code)
		} else if !why.Spoils {
			w.Warnings = distinct.Append(w.Warnings, problem.Code)
		}
	}
	w.MetricsValid = len(w.MetricsReasons) == 0
	w.Valid = v.window.Completed() && len(spoiling) == 0

	v.gradeEnergy(codes)
	v.settlePower(&w.WindowRow)
	w.PowerDetails = v.powerDetails()
	w.Reasons = distinct.Append(slices.Clone(w.MetricsReasons), slices.Concat(w.PowerReasons, spoiling)...)
}

func (v *verdicts) gradeEnergy(problems []string) {
	codes := distinct.Append(schema.Codes(v.power.Limits...), problems...)
	v.energyGrade, v.energyReasons = figure.EnergyGrade(codes)
	if !v.power.Use.Known() {
		v.energyGrade = schema.GradeInvalid
	}
}

// settlePower follows the contract for a window of the package, and the grade for any other.
func (v *verdicts) settlePower(row *schema.WindowRow) {
	contract := v.power.Contract
	switch {
	case (v.window.Package != nil && !v.fromLog) || !v.hasPower:
		v.powerValid = contract.Valid
		row.PowerReasons = contract.Reasons
	case v.energyGrade == schema.GradeMeasured:
		v.powerValid = true
		row.PowerReasons = []string{}
	case v.window.Afterwards || v.fromLog:
		v.powerValid = false
		row.PowerReasons = distinct.Append(slices.Clone(contract.Reasons), v.energyReasons...)
	default: // what the contract says of the package's own windows is nothing to this one
		v.powerValid = false
		row.PowerReasons = distinct.Append(schema.Codes(v.power.Limits...), v.energyReasons...)
	}
	row.PowerValid = v.powerValid

	if v.hasPower {
		row.EnergyGrade = new(v.energyGrade)
	}

	row.Estimate = schema.Estimate{}
	if v.power.Use.Known() && (!v.powerValid || contract.Basis != "") {
		row.EstimatedBasis = new(cmp.Or(contract.Basis, basisOf(v.power.Limits), basisOfOthers))
		row.EstimatedUncertaintyJ = new(v.power.Use.SlideJ())
	}
}

func basisOf(limits []schema.Detail) string {
	var bases []string
	for _, limit := range limits {
		if basis := reason.Of(limit.Code).Basis; basis != "" {
			bases = distinct.Append(bases, basis)
		}
	}
	return strings.Join(bases, ",")
}

// powerDetails returns the window's own troubles with power that are worth a warning.
// The contract's other objections are told elsewhere, or are no fault of the run.
func (v *verdicts) powerDetails() []schema.Detail {
	w := v.window
	worthTelling := func(fault schema.Detail) bool {
		switch why := reason.Of(fault.Code); why {
		case reason.WindowIncomplete, reason.ClockMismatch, reason.WindowDuplicate, reason.WindowNotBracketed, reason.SampleGap:
			return false
		case reason.ResultMismatch, reason.ResultMissing:
			return w.Exact() && w.Result != nil && !v.fromLog
		case reason.WindowMissing:
			return !w.Afterwards
		default:
			return (v.hasPower && !v.fromLog) || why.OfFile
		}
	}

	faults := slices.DeleteFunc(slices.Clone(energy.WindowFaults(w)), func(fault schema.Detail) bool { return !worthTelling(fault) })
	return schema.Fold(slices.Concat(faults, v.power.Gaps, v.power.Warnings))
}

// addTo gives the facts what decides which figures the energy has.
func (v *verdicts) addTo(facts *figure.Facts) {
	facts.PowerValid = v.powerValid
	facts.EnergyIsEstimate = len(v.power.Limits) > 0 || (v.energyGrade != schema.GradeMeasured && !v.powerValid)
}
