package processor

import (
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// meterOf returns the judge of a window's energy.
type meterOf func(*window.Window) *energy.Meter

// meters takes a nil madeTokens if the servers were not read.
func (l *logDir) meters(exporters *stats.GPUs, madeTokens func(*window.Window, string) bool) meterOf {
	if l.log != nil {
		return l.log.meters(madeTokens)
	}

	meters := map[*powerPackage]*energy.Meter{}
	for _, p := range l.packages {
		meters[p] = &energy.Meter{
			Fleet:          p.fleet,
			Faults:         p.audit.Faults,
			ReadingFaults:  p.readingFaults(),
			NVML:           p.isFromNVML(),
			Renamed:        p.isRenamed(),
			Manifest:       p.audit.Manifest,
			Exporters:      exporters,
			MadeTokens:     madeTokens,
			Stepped:        l.capture.Stepped,
			OfOtherAttempt: func(w *window.Window) bool { return l.packageOf(w) == nil },
			Unmeasured:     l.unmeasuredGPUs,
			Plan:           l.planOf,
		}
	}
	return func(w *window.Window) *energy.Meter { return meters[l.judgingPackage(w)] }
}

func (p *powerPackage) isFromNVML() bool {
	manifest := p.audit.Manifest
	return manifest != nil && strings.Contains(strings.ToUpper(manifest.SourceMetric+manifest.PowerScope), "NVML")
}

// readingFaults returns the faults of the package that bear on the grade of energy, whatever its list of windows says.
func (p *powerPackage) readingFaults() []schema.Detail {
	// A digest that matches vouches for the readings. What else the manifest claims is then about the windows.
	hasDigest := p.audit.Manifest != nil && p.audit.Manifest.SamplesSHA256 != nil
	// So it is in an earlier package, whose results may have been written over.
	onlyWindowsDiffer := hasDigest || (p.isRenamed() && !p.audit.ReadingsDiffer)

	return slices.DeleteFunc(slices.Clone(p.audit.Faults), func(fault schema.Detail) bool {
		why := reason.Of(fault.Code)
		return why.Kind != reason.PackageFault || why.Energy == 0 || (why == reason.EvidenceMismatch && onlyWindowsDiffer)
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
		report.Warnings = distinct.Append(report.Warnings, w.Warnings...)
	}
	return report
}

func (l *logDir) powerReport(windows []schema.PowerWindow) *schema.PowerReport {
	report := newPowerReport(l.pkg.audit.AllFaults(), windows)
	report.Simulated = l.pkg.isSimulated()
	if !report.PublicationValid {
		report.Details = append(report.Details, l.pkg.collectorNotes().Details...) // they tell why readings are missing
	}
	return report
}

func (p *powerPackage) isSimulated() bool { return p.collectorNotes().Simulated }

// collectorNotes returns what our collector added to the manifest. Those of another writer are empty.
func (p *powerPackage) collectorNotes() schema.ManifestNotes {
	if manifest := p.audit.Manifest; manifest != nil && manifest.Own != nil {
		return *manifest.Own
	}
	return schema.ManifestNotes{}
}
