package processor

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// addResults makes a window for each run in the files that --result matches, unless it has one.
func (l *logDir) addResults(files *resultFiles) error {
	paths, err := l.findResults()
	if err != nil {
		return err
	}

	known := newKnownRuns(l.windows)
	var made []*window.Window
	seen := map[*resultFile]bool{}
	for _, path := range paths {
		if file := files.read(path); !seen[file] {
			seen[file] = true
			made = append(made, l.windowsOfFile(file, known)...)
		}
	}

	slices.SortStableFunc(made, func(a, b *window.Window) int { return cmp.Compare(a.Start, b.Start) })
	l.dropStoodInFor(made)
	for _, w := range made {
		l.windows = append(l.windows, w)
		if w.Completed() {
			l.listed = append(l.listed, w)
		}
	}
	return nil
}

func (l *logDir) findResults() (paths []string, err error) {
	for _, pattern := range l.Results {
		matches, err := l.glob(pattern)
		if err != nil {
			return nil, fmt.Errorf("--result %s: %w", pattern, err)
		}
		if len(matches) == 0 {
			l.warnf("--result %s matches no file", pattern)
		}
		paths = append(paths, matches...)
	}

	// A glob may match folders too, such as those of a sweep.
	if files := slices.DeleteFunc(slices.Clone(paths), isDir); len(files) > 0 {
		paths = files
	}
	return client.WithoutNeighbours(paths), nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// glob tries a relative pattern in the log directory first.
func (l *logDir) glob(pattern string) (paths []string, err error) {
	inside, _ := fs.Glob(os.DirFS(l.Dir), filepath.Clean(pattern)) // Glob below reports a bad pattern
	for _, path := range inside {
		paths = append(paths, filepath.Join(l.Dir, path))
	}
	if len(paths) > 0 {
		return paths, nil
	}
	return filepath.Glob(pattern)
}

// windowsOfFile returns those of the runs that are new, and a failed one for a file that is damaged.
func (l *logDir) windowsOfFile(file *resultFile, known *knownRuns) (made []*window.Window) {
	var before *window.Window
	for place, run := range file.runs {
		w := known.windowOf(run)
		if w == nil {
			w = file.window(place)
			w.Outside = []schema.Detail{reason.WindowMadeAfterwards.Detailf("this window was made afterwards from --result")}
			known.add(w)
			made = append(made, w)
		}

		if before != nil && before.Afterwards {
			before.Search.Next = w
		}
		before = w
	}

	if file.err != nil && !l.hasFailedOn(file.path) {
		w := window.New(0)
		w.Status = schema.WindowFailed
		w.Failure = file.err.Error()
		w.Afterwards = true
		made = append(made, w)
	}

	for _, w := range made {
		w.WindowID = new(window.Stem(file.path))
	}
	return made
}

// hasFailedOn reports whether a recorded window has told what is wrong with a file.
func (l *logDir) hasFailedOn(path string) bool {
	name := window.NameInLogDir(l.Dir, path)
	return slices.ContainsFunc(l.windows, func(w *window.Window) bool { return !w.Completed() && w.ResultFile == name })
}

// dropStoodInFor lets each window of --result stand in for one that never ended: that of its file, else of its concurrency.
func (l *logDir) dropStoodInFor(made []*window.Window) {
	unfinished := slices.DeleteFunc(slices.Clone(l.windows), func(w *window.Window) bool { return w.Result != nil || maybe.Known(w.End) })

	dropped := map[*window.Window]bool{}
	for _, w := range made {
		place := slices.IndexFunc(unfinished, func(other *window.Window) bool { return !dropped[other] && l.standsInFor(w, other) })
		if place < 0 {
			continue
		}

		other := unfinished[place]
		dropped[other] = true
		w.Named = cmp.Or(w.Named, other.Named)
		w.Labels = other.Labels
		w.SetResult(w.Result)
	}

	isDropped := func(w *window.Window) bool { return dropped[w] }
	l.windows = slices.DeleteFunc(l.windows, isDropped)
	l.listed = slices.DeleteFunc(l.listed, isDropped)
}

func (l *logDir) standsInFor(w, unfinished *window.Window) bool {
	if !w.Completed() || w.End < unfinished.Start {
		return false
	}
	if unfinished.Named != 0 && w.Named != 0 {
		return w.Named == unfinished.Named
	}
	return unfinished.ResultFile == window.NameInLogDir(l.Dir, w.ResultFile)
}

// knownRuns finds the window that a run has already.
type knownRuns struct {
	recorded map[counts][]*window.Window
	made     map[fingerprint]*window.Window
}

func newKnownRuns(recorded []*window.Window) *knownRuns {
	k := &knownRuns{recorded: map[counts][]*window.Window{}, made: map[fingerprint]*window.Window{}}
	for _, w := range recorded {
		if w.Result != nil {
			k.recorded[countsOf(w.Result)] = append(k.recorded[countsOf(w.Result)], w)
		}
	}
	return k
}

func (k *knownRuns) add(w *window.Window) {
	if key := fingerprintOf(w.Result); key.isUnique() {
		k.made[key] = w
	}
}

// windowOf returns nil for a run that is new. A window that has only the package's copy of the run gains the rest.
func (k *knownRuns) windowOf(run resultRun) *window.Window {
	for _, w := range k.recorded[countsOf(run.Result)] {
		if !isRunOf(run.Result, w) {
			continue
		}
		if w.Record == nil && w.Result.Client == "" && run.Client != "" {
			takeOriginal(w, []resultRun{run})
		}
		return w
	}
	return k.made[fingerprintOf(run.Result)]
}
