package processor

import (
	"context"
	"fmt"
	"slices"

	"srtscope/internal/powerwindow"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/bounds"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/results"
	"srtscope/schema"
)

// settleWindows gathers the windows from windows/, the power packages and --result, and places them in time and in points.
func (l *logDir) settleWindows(ctx context.Context) error {
	recorded, err := l.readRecorded()
	if err != nil {
		return err
	}

	files := results.NewFiles(l.clientOptions)
	packaged := l.pkg.readWindows(recorded, l.place.ResultsDir, files)
	earlier := l.onlyInEarlierPackages(recorded, files)
	recorded = withoutSecondSightings(recorded, packaged)
	l.gather(recorded, packaged)
	l.windows = append(l.windows, earlier...) // last, so that the package's windows keep their ids

	if err := l.addResults(files); err != nil {
		return err
	}
	if l.pkg.audit.Manifest == nil && len(l.windows) > 0 { // a manifest lists the expected windows itself
		l.addPlannedWindows()
	}
	l.giveIDs()

	if err := bounds.Narrow(ctx, l.windows, l.capture, l.scanOptions()); err != nil {
		return err
	}
	if len(l.PowerLogs.Files) > 0 {
		if err := l.readPowerLog(ctx); err != nil {
			return err
		}
		l.placeByPowerLog()
	}

	l.numberAttempts()
	l.dropMissingThatRanEarlier()
	l.windows, l.places = arrange(l.windows)
	window.NoteOverlaps(l.windows, func(w *window.Window) string { return l.places[w].name })
	l.index = window.NewIndex(l.windows)
	l.identifyByWindows()
	return nil
}

func (l *logDir) readRecorded() (windows []*window.Window, err error) {
	records, warnings, err := window.ReadRecords(l.place.LogDir)
	if err != nil {
		return nil, err
	}
	l.warnings = append(l.warnings, warnings...)

	for i, record := range records {
		windows = append(windows, record.Window(l.place.LogDir))
		if i > 0 && record.SameCall(records[i-1]) {
			windows[i-1].Search.Next = windows[i]
		}
	}
	return windows, nil
}

// readWindows returns the package's windows. One that is among the recorded ones is that window itself.
func (p *powerPackage) readWindows(recorded []*window.Window, resultsDir string, files *results.Files) []*window.Window {
	packaged := powerwindow.FromAudit(p.audit, resultsDir, recorded)
	if p.isRenamed() {
		files.MarkOverwritten(packaged, p.audit, resultsDir)
	}
	files.ReadFullResults(packaged, resultsDir)
	return packaged
}

// onlyInEarlierPackages returns the windows of earlier attempts that windows/ lacks. Like the others of those
// attempts, they count as outside the package, since theirs is not published and its results may have been written over.
func (l *logDir) onlyInEarlierPackages(recorded []*window.Window, files *results.Files) (windows []*window.Window) {
	listed := map[*window.Window]bool{}
	for _, w := range recorded {
		listed[w] = true
	}

	for _, p := range l.packages {
		if p == l.pkg {
			continue
		}
		for _, w := range p.readWindows(recorded, l.place.ResultsDir, files) {
			w.Package = nil
			if w.Status != "" && !listed[w] {
				listed[w] = true
				windows = append(windows, w)
			}
		}
	}
	return windows
}

// withoutSecondSightings leaves one window for each run. That also takes the place in packaged of one that it stands for.
func withoutSecondSightings(recorded, packaged []*window.Window) []*window.Window {
	standIn := window.SecondSightings(recorded)
	for i, w := range packaged {
		if kept := standIn[w]; kept != nil && kept.Package == nil {
			kept.Package = w.Package
			packaged[i] = kept
		}
	}
	return slices.DeleteFunc(recorded, func(w *window.Window) bool { return standIn[w] != nil })
}

// gather lists each window once: the recorded ones, and then those that only the package has.
func (l *logDir) gather(recorded, packaged []*window.Window) {
	l.windows = recorded
	have := map[*window.Window]bool{}
	for _, w := range recorded {
		have[w] = true
	}

	for _, w := range packaged {
		if !w.Package.Unexpected {
			l.listed = append(l.listed, w)
		}

		// A concurrency with several windows has an empty one in their place.
		standsForOthers := w.Status == "" && slices.Contains(schema.Codes(w.Package.Faults...), schema.WindowDuplicate)
		if !have[w] && !standsForOthers {
			l.windows = append(l.windows, w)
		}
		have[w] = true
	}
}

// addPlannedWindows adds an empty window for each planned concurrency that has none.
func (l *logDir) addPlannedWindows() {
	for _, concurrency := range attempts.Plan(l.attempts.Last().Sidecars).Concurrencies {
		has := func(w *window.Window) bool {
			return w.NamedConcurrency == concurrency || w.HasConcurrency(int64(concurrency))
		}
		if slices.ContainsFunc(l.windows, has) {
			continue
		}

		w := window.New(concurrency)
		missing := reason.PlannedWindowMissing.Detailf("concurrency %d was planned, and has no window", concurrency)
		w.Package = &window.InPackage{Faults: []schema.Detail{missing}}
		l.windows = append(l.windows, w)
		l.listed = append(l.listed, w)
	}
}

// giveIDs makes the ids differ. Those that come first keep theirs.
func (l *logDir) giveIDs() {
	var ids window.IDs
	for _, w := range l.windows {
		if w.WindowID != nil {
			w.WindowID = new(ids.Take(*w.WindowID))
		}
	}
}

// identifyByWindows gives an id to a run that has neither a capture nor a package.
func (l *logDir) identifyByWindows() {
	if l.runID != "" {
		return
	}

	written := slices.DeleteFunc(slices.Clone(l.windows), func(w *window.Window) bool {
		return w.Record == nil && w.Result == nil && !w.Afterwards
	})
	if len(written) == 0 {
		return
	}

	switch first := slices.MinFunc(written, compareTimes); {
	case first.Record != nil:
		l.runID = capture.Hash(fmt.Append(nil, first.Record.RecordedNS, first.Record.ID))
	case first.Result != nil:
		l.runID = capture.Hash(fmt.Append(nil, window.FingerprintOf(first.Result)))
	default:
		l.runID = capture.Hash([]byte(first.Failure))
	}
	if l.capture.Size() > 0 {
		l.warnf("%v", l.capture.WhyEmpty())
	}
}
