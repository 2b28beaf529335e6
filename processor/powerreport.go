package processor

import (
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// meter returns the judge of the package's windows.
func (l *logDir) meter(exporters *stats.GPUs) *energy.Meter {
	meter := &energy.Meter{
		Fleet:     l.fleet,
		Faults:    l.audit.Faults,
		Exporters: exporters,
		Stepped:   l.capture.Stepped,
	}
	if manifest := l.audit.Manifest; manifest != nil {
		meter.NVML = strings.Contains(strings.ToUpper(manifest.SourceMetric+manifest.PowerScope), "NVML")
	}
	return meter
}

// rowWithVerdict returns a window's row with its bounds and the verdict on its power, and no figures yet.
func rowWithVerdict(w *window.Window, power energy.Verdict) schema.WindowRow {
	row := schema.WindowRow{
		Bounds:       w.Bounds(),
		PowerValid:   power.Valid,
		PowerReasons: power.Reasons,
		Warnings:     power.Warnings,
	}
	if power.Use.Estimated() {
		row.EstimatedBasis = new(power.Basis)
		row.EstimatedUncertaintyJ = maybe.Ptr(power.Use.Doubt((*energy.Use).Joules))
	}
	return row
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

// judgePower measures a window's energy alone.
func judgePower(meter *energy.Meter, w *window.Window) schema.PowerWindow {
	power := meter.Judge(w)
	row := rowWithVerdict(w, power)
	figure.Compute(figure.Deployment, energyFacts(w, power)).FillWindow(&row)
	return powerWindow(row, power)
}

// powerWindow returns a window's entry in the power report. row has its figures.
func powerWindow(row schema.WindowRow, power energy.Verdict) schema.PowerWindow {
	return schema.PowerWindow{
		Bounds:     row.Bounds,
		PowerValid: power.Valid,
		Reasons:    power.Reasons,
		Warnings:   power.Warnings,
		Details:    power.Details,
		Energy:     row.Energy,
		Estimate:   row.Estimate,
	}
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
