package processor

import (
	"slices"
	"strings"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// meter returns the judge of the package's windows.
func (l *logDir) meter(exporters *stats.GPUs) *energy.Meter {
	meter := &energy.Meter{
		Fleet:          l.fleet,
		Faults:         l.audit.Faults,
		ReadingFaults:  l.readingFaults(),
		Exporters:      exporters,
		Stepped:        l.capture.Stepped,
		OfOtherAttempt: func(w *window.Window) bool { return w.Package == nil && l.attemptOf(w) != l.attemptOfPackage() },
	}
	if manifest := l.audit.Manifest; manifest != nil {
		meter.NVML = strings.Contains(strings.ToUpper(manifest.SourceMetric+manifest.PowerScope), "NVML")
	}
	return meter
}

// readingFaults returns the faults of the package that bear on the grade of energy, whatever its list of windows says.
func (l *logDir) readingFaults() []schema.Detail {
	// A digest that matches vouches for the readings. What else the manifest claims is then about the windows.
	hasDigest := l.audit.Manifest != nil && l.audit.Manifest.SamplesSHA256 != nil

	return slices.DeleteFunc(slices.Clone(l.audit.Faults), func(fault schema.Detail) bool {
		why := reason.Of(fault.Code)
		return why.Kind != reason.PackageFault || why.Energy == 0 || (why == reason.EvidenceMismatch && hasDigest)
	})
}

// energyFacts returns the facts that the figures of energy need.
func energyFacts(w *window.Window, power energy.Verdict) *figure.Facts {
	facts := figure.NewFacts(w)
	facts.Energy = power.Use
	if w.Result != nil {
		facts.Result = w.Result
	}
	return facts
}

// judgePower measures a window's energy alone, by the rules of the contract.
func judgePower(meter *energy.Meter, w *window.Window) schema.PowerWindow {
	power := meter.Judge(w)
	row := schema.WindowRow{PowerValid: power.Contract.Valid}

	facts := energyFacts(w, power)
	facts.PowerValid = row.PowerValid
	facts.EnergyIsEstimate = !row.PowerValid
	figure.Compute(figure.Deployment, facts).FillWindow(&row)
	return powerWindow(w, power, row)
}

// powerWindow returns a window's entry in the power report. It takes from row those figures that the contract allows.
func powerWindow(w *window.Window, power energy.Verdict, row schema.WindowRow) schema.PowerWindow {
	contract := power.Contract
	entry := schema.PowerWindow{
		Bounds:     w.Bounds(),
		PowerValid: contract.Valid,
		Reasons:    contract.Reasons,
		Warnings:   schema.Codes(power.Warnings...),
		Details:    contract.Details,
	}
	if w.NamedConcurrency != 0 {
		entry.Concurrency = new(int64(w.NamedConcurrency))
	}

	if contract.Valid {
		entry.Energy = row.Energy
	} else if contract.Basis != "" && power.Use.Known() {
		entry.Estimate = row.Estimate
		entry.EstimatedBasis = &contract.Basis
		entry.EstimatedUncertaintyJ = new(power.Use.SlideJ())
	}
	return entry
}

// newPowerReport returns the verdict on a package or a log. faults are all that bear on publication.
func newPowerReport(faults []schema.Detail, windows []schema.PowerWindow) *schema.PowerReport {
	report := &schema.PowerReport{
		PublicationValid: len(faults) == 0,
		Reasons:          schema.Codes(faults...),
		Warnings:         []string{},
		Details:          schema.Fold(faults),
		Windows:          append([]schema.PowerWindow{}, windows...),
	}
	for _, w := range windows {
		report.Warnings = appendNew(report.Warnings, w.Warnings...)
	}
	return report
}

func (l *logDir) powerReport(windows []schema.PowerWindow) *schema.PowerReport {
	report := newPowerReport(l.audit.AllFaults(), windows)
	report.Simulated = l.powerSimulated()
	if !report.PublicationValid {
		report.Details = append(report.Details, l.collectorNotes().Details...) // they tell why readings are missing
	}
	return report
}

func (l *logDir) powerSimulated() bool { return l.collectorNotes().Simulated }

// collectorNotes returns what our collector added to the manifest. Those of another writer are empty.
func (l *logDir) collectorNotes() schema.ManifestNotes {
	if manifest := l.audit.Manifest; manifest != nil && manifest.Own != nil {
		return *manifest.Own
	}
	return schema.ManifestNotes{}
}
