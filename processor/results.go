package processor

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
)

// addResults makes a window for each result that matches a pattern of --result, and has none yet.
func (l *logDir) addResults(pattern string) error {
	paths, err := l.findResults(pattern)
	if err != nil {
		return fmt.Errorf("--result %s: %w", pattern, err)
	}
	if len(paths) == 0 {
		l.warnf("--result %s matches no file", pattern)
	}

	var windows []*window.Window
	for _, path := range paths {
		w, err := l.readResult(path)
		if err != nil {
			l.warnf("--result: %s was left out: %v", path, err)
		} else if w != nil {
			windows = append(windows, w)
		}
	}

	slices.SortStableFunc(windows, func(a, b *window.Window) int { return cmp.Compare(a.Start, b.Start) })
	for _, w := range windows {
		l.addWindowAfterwards(w)
	}
	return nil
}

// findResults tries a relative pattern in the log directory first.
func (l *logDir) findResults(pattern string) (paths []string, err error) {
	inside, _ := fs.Glob(os.DirFS(l.Dir), pattern) // Glob below reports a bad pattern
	for _, path := range inside {
		paths = append(paths, filepath.Join(l.Dir, path))
	}
	if len(paths) > 0 {
		return paths, nil
	}
	return filepath.Glob(pattern)
}

// readResult returns nil if a recorded window points at the file already.
func (l *logDir) readResult(path string) (*window.Window, error) {
	file, err := window.ReadResultFile(path, cmp.Or(l.Zone, l.capture.Zone()))
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(l.windows, func(w *window.Window) bool { return pointsAt(w, file) }) {
		return nil, nil
	}

	if len(file.Results) > 1 {
		l.warnf("--result: %s holds %d runs, and only the last can be placed in time", path, len(file.Results))
	}
	return windowAfterwards(file)
}

func pointsAt(w *window.Window, file *window.ResultFile) bool {
	if w.Afterwards || !w.Completed() || filepath.Base(w.ResultFile) != file.Info.Name() {
		return false
	}
	info, err := os.Stat(w.ResultFile)
	return err == nil && os.SameFile(info, file.Info)
}

// windowAfterwards returns the window of the last run in a file that no sidecar watched being written.
func windowAfterwards(file *window.ResultFile) (*window.Window, error) {
	w, err := file.Window(file.Last(), file.CluesAfterwards())
	if err != nil {
		return nil, err
	}

	w.WindowID = new(audit.Stem(file.Path))
	w.Afterwards = true
	if w.Result.HasBounds() {
		w.Faults = audit.CheckClock(w.Start, w.End, *w.Result.DurationS)
	}
	return w, nil
}

// addWindowAfterwards lets w stand in for an unfinished window of its concurrency, if there is one.
func (l *logDir) addWindowAfterwards(w *window.Window) {
	if slices.ContainsFunc(l.windows, func(recorded *window.Window) bool { return hasSameResult(recorded, w) }) {
		return
	}

	unfinished := func(other *window.Window) bool { return sameConcurrency(other, w) && !maybe.Known(other.End) }
	if i := slices.IndexFunc(l.windows, unfinished); i >= 0 {
		l.windows = slices.Delete(l.windows, i, i+1)
	}

	w.WindowID = new(l.freeWindowID(*w.WindowID))
	w.Faults = append(w.Faults, reason.WindowMadeAfterwards.Detailf("this window was made afterwards from --result"))
	l.windows = append(l.windows, w)
}

// hasSameResult reports whether a recorded window points at a copy of w's result.
func hasSameResult(recorded, w *window.Window) bool {
	if recorded.Afterwards || recorded.Result == nil || maybe.Of(recorded.Result.DurationS) != *w.Result.DurationS {
		return false
	}
	return recorded.Start == w.Start || (sameConcurrency(recorded, w) && !w.Result.HasBounds())
}

func sameConcurrency(a, b *window.Window) bool {
	return b.Concurrency != nil && a.HasConcurrency(*b.Concurrency)
}

// freeWindowID returns stem, or else the first of stem-2, stem-3 and so on that no window has.
func (l *logDir) freeWindowID(stem string) string {
	id := stem
	taken := func(w *window.Window) bool { return w.WindowID != nil && *w.WindowID == id }
	for n := 2; slices.ContainsFunc(l.windows, taken); n++ {
		id = fmt.Sprintf("%s-%d", stem, n)
	}
	return id
}
