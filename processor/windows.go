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
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// settleWindows gathers the windows from windows/, the power package and --result, and places them in time and in points.
func (l *logDir) settleWindows(ctx context.Context, place packagePlace) error {
	recorded, err := l.readRecorded(place.logDir)
	if err != nil {
		return err
	}
	packaged := powerwindow.FromAudit(l.audit, place.resultsDir, recorded)

	files := l.newResultFiles()
	readFullResults(packaged, place.resultsDir, files)
	l.gather(withoutSecondSightings(recorded), packaged)

	if err := l.addResults(files); err != nil {
		return err
	}
	if l.audit.Manifest == nil && len(l.windows) > 0 { // a manifest lists the expected windows itself
		l.addPlannedWindows()
	}
	l.giveIDs()

	if err := bounds.Narrow(ctx, l.windows, l.capture, l.scanOptions()); err != nil {
		return err
	}
	l.windows, l.places = arrange(l.windows)
	window.NoteOverlaps(l.windows, func(w *window.Window) string { return l.places[w].name })
	l.index = window.NewIndex(l.windows)
	l.identifyByWindows()
	return nil
}

func (l *logDir) readRecorded(logDir string) (windows []*window.Window, err error) {
	records, warnings, err := window.ReadRecords(logDir)
	if err != nil {
		return nil, err
	}
	l.warnings = append(l.warnings, warnings...)

	for i, record := range records {
		windows = append(windows, record.Window(logDir))
		if i > 0 && record.SameCall(records[i-1]) {
			windows[i-1].Search.Next = windows[i]
		}
	}
	return windows, nil
}

// withoutSecondSightings drops the windows of a run that another call recorded too. That happens when `window`
// is called twice on one finished result, and when clients that run at once append to one file.
func withoutSecondSightings(recorded []*window.Window) []*window.Window {
	first := map[fingerprint][]*window.Window{}
	second := map[*window.Window]bool{}
	for _, w := range recorded {
		if w.Result == nil {
			continue
		}

		key := fingerprintOf(w.Result)
		place := slices.IndexFunc(first[key], func(other *window.Window) bool { return sameSighting(other, w) })
		switch {
		case place < 0:
			first[key] = append(first[key], w)
		case isBetterWitness(w, first[key][place]):
			second[first[key][place]] = true
			first[key][place] = w
		default:
			second[w] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(recorded), func(w *window.Window) bool { return second[w] })
}

// sameSighting takes two windows of one fingerprint, of which b was recorded later.
func sameSighting(a, b *window.Window) bool {
	earlier, later := a.Record, b.Record
	if earlier.SameCall(later) || earlier.ResultFile != later.ResultFile || earlier.Status != later.Status {
		return false
	}

	if later.Command == nil {
		sameFlags := a.Named == b.Named && run.LabelText(a.Labels) == run.LabelText(b.Labels)
		return sameFlags && (earlier.FileStamp == later.FileStamp || fingerprintOf(b.Result).isUnique())
	}
	ranTogether := earlier.Command != nil && earlier.Command.EndNS > later.Command.StartNS
	return ranTogether && (earlier.Runs > 1 || later.Runs > 1)
}

// isBetterWitness prefers the window of the power package, and then that of the call which was the likelier to have made the run.
func isBetterWitness(w, other *window.Window) bool {
	switch {
	case (w.Package != nil) != (other.Package != nil) && w.Record.Runs == other.Record.Runs:
		return w.Package != nil
	case w.Record.Runs != other.Record.Runs:
		return w.Record.Runs < other.Record.Runs
	}
	return w.Record.Concurrency != 0 && other.Record.Concurrency == 0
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
	for _, concurrency := range l.capture.LastPlan().Concurrencies {
		has := func(w *window.Window) bool { return w.Named == concurrency || w.HasConcurrency(int64(concurrency)) }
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

	var first *window.Window
	for _, w := range l.windows {
		if (w.Result != nil || w.Record != nil) && (first == nil || w.TimeNS() < first.TimeNS()) {
			first = w
		}
	}
	if first == nil {
		return
	}

	if first.Record != nil {
		l.runID = capture.Hash(fmt.Append(nil, first.Record.RecordedNS, first.Record.ID))
	} else {
		l.runID = capture.Hash(fmt.Append(nil, fingerprintOf(first.Result)))
	}
	if l.capture.Size() > 0 {
		l.warnf("%v", l.capture.WhyEmpty())
	}
}
