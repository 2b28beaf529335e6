package results

import (
	"cmp"
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// NewWindows makes a window for each run in some files that is none of the known ones, and a failed
// one for each file that is damaged. They are in order of their starts.
func (files *Files) NewWindows(paths []string, known []*window.Window, logDir string) (made []*window.Window) {
	toldOfDamage := map[string]bool{} // by name in the log directory
	for _, w := range known {
		if !w.Completed() {
			toldOfDamage[w.ResultFile] = true
		}
	}

	runs := newKnownRuns(known)
	seen := map[*resultFile]bool{}
	for _, path := range paths {
		file := files.read(path)
		if seen[file] {
			continue
		}
		seen[file] = true

		windows := file.windowsOfNewRuns(runs)
		if file.err != nil && !toldOfDamage[window.NameInLogDir(logDir, file.path)] {
			windows = append(windows, failedWindow(file.err))
		}
		for _, w := range windows {
			w.WindowID = new(window.Stem(file.path))
		}
		made = append(made, windows...)
	}

	slices.SortStableFunc(made, func(a, b *window.Window) int { return cmp.Compare(a.Start, b.Start) })
	return made
}

func (f *resultFile) windowsOfNewRuns(known *knownRuns) (made []*window.Window) {
	var before *window.Window
	for place, run := range f.runs {
		w := known.windowOf(run, f.path)
		if w == nil {
			w = f.window(place)
			w.NotInPackage = []schema.Detail{reason.WindowMadeAfterwards.Detailf("this window was made afterwards from its result")}
			known.add(w)
			made = append(made, w)
		}

		if before != nil && before.Afterwards {
			before.Search.Next = w
		}
		before = w
	}
	return made
}

func failedWindow(err error) *window.Window {
	w := window.New(0)
	w.Status = schema.WindowFailed
	w.Failure = err.Error()
	w.Afterwards = true
	return w
}
