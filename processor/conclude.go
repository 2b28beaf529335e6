package processor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/buildinfo"
	"srtscope/internal/reason"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// measure follows scan. It returns the Run, which lacks only its findings.
func (p *pass) measure() *run.Run {
	summary := p.newSummary()
	r := &run.Run{Summary: summary, Inventory: p.inventory(), Open: p.output.Open, Readings: p.readings()}

	measurer := p.newMeasurer(summary)
	meter := p.logs.meter(p.gpus)
	var powerWindows []schema.PowerWindow
	for _, w := range byConcurrency(p.logs.windows) {
		power := meter.Judge(w)
		measured := measurer.window(w, power)

		r.Windows = append(r.Windows, measured)
		summary.Windows = append(summary.Windows, measured.WindowRow)
		summary.Warnings = append(summary.Warnings, p.windowWarnings(measured, power)...)
		if !w.Unexpected {
			powerWindows = append(powerWindows, powerWindow(measured.WindowRow, power))
		}
	}

	if p.logs.hasPower {
		summary.Power = p.logs.powerReport(powerWindows)
		if !summary.Power.PublicationValid {
			summary.Warnings = append(summary.Warnings, "the power package is not valid: "+strings.Join(summary.Power.Reasons, ", "))
		}
	}
	return r
}

// newSummary returns what the pass found, apart from the windows.
func (p *pass) newSummary() *schema.Summary {
	summary := &schema.Summary{
		Version:   schema.TablesVersion,
		Format:    schema.SummaryFormat,
		Program:   buildinfo.Program("srt-process"),
		RunID:     p.logs.runID,
		Name:      nameOfDir(p.logs.Dir),
		Simulated: p.logs.powerSimulated(),
		Targets:   []schema.TargetSummary{},
		Windows:   []schema.WindowRow{},
		Warnings:  append([]string{}, p.logs.warnings...),
	}
	p.targets.Fill(summary)

	for _, server := range p.servers.All {
		if server.Interleaved {
			summary.Warnings = append(summary.Warnings, fmt.Sprintf(
				"the counters of %s at %s go back and forth, as behind nginx: its increases are null; %s",
				server.Worker, server.URL, reason.FrontendInterleaved.Remedy))
		}
	}
	if p.logs.capture.HasUnverifiedPlan() {
		summary.Warnings = append(summary.Warnings,
			"the plan is unverified: it came from srt-slurm's variables alone, so workers may be missing; give srt-capture --recipe")
	}
	return summary
}

func nameOfDir(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil { // "." says nothing
		return filepath.Base(absolute)
	}
	return filepath.Base(dir)
}

// windowWarnings are what --strict must not let pass.
func (p *pass) windowWarnings(w *run.MeasuredWindow, power energy.Verdict) (warnings []string) {
	add := func(what string, codes []string) {
		if len(codes) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %s: %s", w.Label(), what, strings.Join(codes, ", ")))
		}
	}

	if len(p.servers.All) > 0 {
		add("metrics are not valid", w.MetricsReasons)
	}
	if p.logs.hasPower {
		ofPackage := schema.Codes(p.logs.audit.Faults...) // these get one warning for all windows
		own := slices.DeleteFunc(slices.Clone(w.PowerReasons), func(code string) bool { return slices.Contains(ofPackage, code) })
		add("power is not valid", own)
	}
	add("the power readings are doubtful", power.Warnings)

	for _, problem := range w.Problems {
		if !slices.Contains(w.MetricsReasons, problem.Code) {
			warnings = append(warnings, w.Label()+": "+problem.Message)
		}
	}
	return warnings
}
