package processor

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/powerwindow"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/bounds"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/energy"
	"srtscope/schema"
)

// logDir is a log directory whose power package is audited, and whose windows are settled.
type logDir struct {
	Input
	runID   string // "" if there is neither a capture nor a package
	capture *capture.Dir

	audit    *audit.Report
	fleet    energy.Fleet // the GPUs that the package expects
	hasPower bool         // a package, and not only windows

	windows []*window.Window
	index   *window.Index

	warnings []string
}

func openLogDir(ctx context.Context, in Input) (*logDir, error) {
	dir, err := capture.Open(in.Dir)
	if err != nil {
		return nil, err
	}
	logs := &logDir{Input: in, runID: dir.RunID, capture: dir, warnings: slices.Clone(dir.Warnings)}

	place, err := in.locatePackage()
	if err != nil {
		return nil, err
	}
	if err := logs.auditPackage(place); err != nil {
		return nil, err
	}
	if err := logs.settleWindows(ctx, place); err != nil {
		return nil, err
	}

	if logs.hasPower {
		logs.warnOfUnplannedGPUs()
	} else {
		logs.warnOfFaultyWindows()
	}
	if exists(place.dir + ".2") {
		logs.warnf("there is an earlier power package, %s.2: read it with --power-dir", filepath.Base(place.dir))
	}
	return logs, nil
}

func (l *logDir) warnf(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

func (l *logDir) auditPackage(place packagePlace) (err error) {
	l.audit, err = audit.Check(place.dir, place.resultsDir)
	if err != nil {
		return err
	}
	l.fleet = energy.FleetOfPackage(l.audit)
	l.hasPower = len(l.audit.Devices) > 0

	// Even a manifest that is no JSON shows that power was meant to be measured.
	if manifest, err := schema.ReadText(filepath.Join(place.dir, schema.ManifestFile)); err == nil {
		l.hasPower = true
		l.runID = cmp.Or(l.runID, capture.Hash(manifest))
	}
	return nil
}

func (l *logDir) settleWindows(ctx context.Context, place packagePlace) error {
	l.windows = powerwindow.FromAudit(l.audit, place.resultsDir)
	for _, pattern := range l.Results {
		if err := l.addResults(pattern); err != nil {
			return err
		}
	}
	if l.audit.Manifest == nil && len(l.windows) > 0 { // a manifest lists the expected windows itself
		l.addPlannedWindows()
	}

	warnings, err := bounds.Narrow(ctx, l.windows, l.capture, l.scanOptions())
	if err != nil {
		return err
	}
	l.index = window.NewIndex(l.windows)
	l.warnings = slices.Concat(l.warnings, warnings, l.index.OverlapWarnings())
	return nil
}

// addPlannedWindows adds an empty window for each planned concurrency that has none.
func (l *logDir) addPlannedWindows() {
	for _, concurrency := range l.capture.LastPlan().Concurrencies {
		if slices.ContainsFunc(l.windows, func(w *window.Window) bool { return w.HasConcurrency(int64(concurrency)) }) {
			continue
		}

		w := window.New(concurrency)
		w.Faults = []schema.Detail{reason.PlannedWindowMissing.Detailf("concurrency %d was planned, and has no window", concurrency)}
		l.windows = append(l.windows, w)
	}
}

func (l *logDir) warnOfUnplannedGPUs() {
	plan := l.capture.LastPlan()
	if workers := plan.WorkersWithoutGPUs(); len(plan.GPUs) > 0 && len(workers) > 0 {
		l.warnf("the energy leaves out %s, whose GPUs were not in the plan", strings.Join(workers, ", "))
	}
}

// warnOfFaultyWindows says what a verdict on power would, in a run that has none.
func (l *logDir) warnOfFaultyWindows() {
	faults := slices.Clone(l.audit.Faults[1:]) // the first is the missing manifest
	for _, w := range l.windows {
		// The other windows are faulty for their bounds, which matters only to power.
		if !w.Afterwards && (w.BoundsSource == schema.BoundsResult || !w.Completed()) {
			faults = append(faults, w.Faults...)
		}
		faults = append(faults, energy.ResultFaults(w)...)
	}

	for _, fault := range faults {
		if fault.Code != reason.BoundsInferred.Code {
			l.warnings = append(l.warnings, fault.Message)
		}
	}
}
