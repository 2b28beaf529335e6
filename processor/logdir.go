package processor

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/energy"
	"srtscope/schema"
)

// logDir is a log directory whose power package is audited, and whose windows are settled.
type logDir struct {
	Input
	runID   string // "" if there is no capture, no package and no window
	capture *capture.Dir

	audit    *audit.Report
	fleet    energy.Fleet // the GPUs that the package expects
	hasPower bool         // a package, and not only windows

	// windows are those of the tables, in their order.
	windows []*window.Window
	places  map[*window.Window]pointPlace
	index   *window.Index
	// listed are the windows that `power` gives a verdict on: the package's expected ones, and those of --result.
	listed []*window.Window

	attemptsNS []int64 // when each began

	warnings []string
}

func openLogDir(ctx context.Context, in Input) (*logDir, error) {
	dir, err := capture.Open(ctx, in.Dir, in.MaxLine)
	if err != nil {
		return nil, err
	}
	logs := &logDir{Input: in, runID: dir.RunID, capture: dir, warnings: slices.Clone(dir.Warnings), attemptsNS: dir.Attempts()}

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

// whyEmpty explains why there is nothing to process.
func (l *logDir) whyEmpty() error {
	if len(l.Results) > 0 {
		return fmt.Errorf("--result %s matches no file, and %w", strings.Join(l.Results, ", "), l.capture.WhyEmpty())
	}
	return l.capture.WhyEmpty()
}

// attemptAt returns the attempt of a time, from 1.
func (l *logDir) attemptAt(ns int64) int64 {
	begun := sort.Search(len(l.attemptsNS), func(i int) bool { return l.attemptsNS[i] > ns })
	return int64(max(begun, 1))
}

// attemptOf goes by the call of a window that was watched, since its client's clock may be another.
func (l *logDir) attemptOf(w *window.Window) int64 {
	switch {
	case w.Record != nil && w.Record.Command != nil:
		return l.attemptAt(w.Record.RecordedNS)
	case w.TimeNS() == 0:
		return l.attemptOfPackage()
	}
	return l.attemptAt(max(w.TimeNS(), w.EndNS))
}

// attemptOfPackage returns the last attempt if there is no package.
func (l *logDir) attemptOfPackage() int64 {
	if l.audit.Manifest == nil {
		return int64(max(len(l.attemptsNS), 1))
	}
	const roundingNS = 1000
	return l.attemptAt(schema.Nanoseconds(l.audit.Manifest.StartedUnix) + roundingNS)
}

func (l *logDir) warnOfUnplannedGPUs() {
	plan := l.capture.LastPlan()
	if workers := plan.WorkersWithoutGPUs(); len(plan.GPUs) > 0 && len(workers) > 0 {
		l.warnf("the energy leaves out %s, whose GPUs were not in the plan", strings.Join(workers, ", "))
	}
}
