package processor

import (
	"fmt"
	"slices"

	"srtscope/internal/buildinfo"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/analysis"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/settings/reported"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// measure follows scan. It returns the Run, which lacks only its findings.
func (p *pass) measure() *run.Run {
	summary := p.newSummary()
	r := &run.Run{Summary: summary, Inventory: p.inventory(), Open: p.output.Open, Readings: p.readings()}

	p.noteDifferingAttempts()
	measurer := p.newMeasurer(summary)
	meter := p.logs.meters(p.gpus, p.madeTokens())
	causes := &causes{}
	inPowerReport := map[*window.Window]schema.PowerWindow{}
	for _, w := range p.logs.windows {
		power := meter(w).Judge(w)
		measured := measurer.window(w, p.gpusIn(w), power)

		r.Windows = append(r.Windows, measured)
		summary.Windows = append(summary.Windows, measured.WindowRow)
		inPowerReport[w] = powerWindow(w, power, measured.WindowRow)
		p.tellOfWindow(causes, w, measured)
	}

	if log := p.logs.log; log != nil {
		summary.Power = log.report(p.logs.windows, listedWindows(p.logs.windows, inPowerReport, meter))
		log.tell(causes)
	} else {
		p.logs.tellOfPackage(causes)
		p.logs.tellOfEarlierPackages(causes)
		if p.logs.pkg.hasPower {
			summary.Power = p.logs.powerReport(listedWindows(p.logs.listed, inPowerReport, meter))
		}
	}

	summary.Warnings = append(summary.Warnings, causes.lines()...)
	summary.Notes = append(p.logs.notes(r), summary.Notes...)
	summary.PowerShortfalls = p.logs.powerShortfalls(r)
	return r
}

// addFindings gives the Run its findings, and each window its limit.
func addFindings(r *run.Run) {
	r.Summary.Findings, r.Summary.Limits = analysis.Findings(r)

	byWindow := map[string]*string{}
	for _, limit := range r.Summary.Limits {
		for _, id := range limit.WindowIDs {
			byWindow[id] = limit.Limit
		}
	}
	for i, w := range r.Windows {
		if w.WindowID != nil {
			w.LeadingLimit = byWindow[*w.WindowID]
			r.Summary.Windows[i].LeadingLimit = w.LeadingLimit
		}
	}
}

// listedWindows returns the entries of the power report. It judges a window that the tables
// leave out, as they do the one that stands for a concurrency with several windows.
func listedWindows(listed []*window.Window, judged map[*window.Window]schema.PowerWindow, meter meterOf) (entries []schema.PowerWindow) {
	for _, w := range listed {
		entry, inTables := judged[w]
		if !inTables {
			entry = judgePower(meter(w), w)
		}
		entries = append(entries, entry)
	}
	return entries
}

// newSummary returns what the pass found, apart from the windows.
func (p *pass) newSummary() *schema.Summary {
	summary := &schema.Summary{
		Version:   schema.TablesVersion,
		Format:    schema.SummaryFormat,
		Program:   buildinfo.Program("srt-process"),
		RunID:     p.logs.runID,
		Name:      p.logs.name(),
		Tags:      p.logs.tagsOf(p.logs.attempts.Sidecars()),
		GPUModel:  p.gpuModel(),
		Simulated: slices.ContainsFunc(p.logs.packages, (*powerPackage).isSimulated),
		Targets:   []schema.TargetSummary{},
		Windows:   []schema.WindowRow{},
		Warnings:  append([]string{}, p.logs.warnings...),
	}
	p.targets.Fill(summary)
	p.logs.markSimulatedLog(summary)
	summary.Settings, summary.Notes = reported.OfRun(p.logs.windows, p.reader.AllSeries())
	addTags(summary)

	for _, server := range p.servers.All {
		if server.Interleaved {
			summary.Warnings = append(summary.Warnings, interleavedWarning(server))
		}
	}
	summary.Warnings = append(summary.Warnings, p.logs.unverifiedWarnings()...)
	summary.Warnings = append(summary.Warnings, p.hosts.Warnings()...)
	return summary
}

func interleavedWarning(server *stats.Server) string {
	as, why := "as when several processes answer in turn", reason.WorkerInterleaved
	if server.Role == schema.RoleFrontend {
		as, why = "as behind nginx", reason.FrontendInterleaved
	}
	return fmt.Sprintf("the counters of %s at %s go back and forth, %s: its increases are null; %s", server.Worker, server.URL, as, why.Remedy)
}
