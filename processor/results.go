package processor

import (
	"cmp"
	"math"
	"os"
	"slices"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/results"
)

// addResults makes a window for each run in the files that --result matches, unless it has one.
// Without windows or --result, it takes sa-bench's.
func (l *logDir) addResults(files *results.Files) error {
	paths, err := l.findResults()
	if err != nil {
		return err
	}

	l.foundResults = l.findSABenchResults()
	paths = append(paths, l.foundResults...)

	made := files.NewWindows(paths, l.windows, l.Dir)
	l.dropStoodInFor(made)
	for _, w := range made {
		l.windows = append(l.windows, w)
		if w.Completed() {
			l.listed = append(l.listed, w)
		}
	}
	return nil
}

// clientOptions has the zone of the attempt in which a file was written.
func (l *logDir) clientOptions(path string) client.Options {
	writtenNS := int64(math.MaxInt64)
	if info, err := os.Stat(path); err == nil {
		writtenNS = info.ModTime().UnixNano()
	}
	return client.Options{Zone: cmp.Or(l.Zone, l.attempts.ZoneAt(writtenNS))}
}

// dropStoodInFor lets each window of --result stand in for one that never ended: that of its file, else of its concurrency.
func (l *logDir) dropStoodInFor(made []*window.Window) {
	hasEnded := func(w *window.Window) bool { return w.Result != nil || maybe.Known(w.End) }
	unfinished := slices.DeleteFunc(slices.Clone(l.windows), hasEnded)

	dropped := map[*window.Window]bool{}
	for _, w := range made {
		place := slices.IndexFunc(unfinished, func(other *window.Window) bool { return !dropped[other] && l.standsInFor(w, other) })
		if place < 0 {
			continue
		}

		other := unfinished[place]
		dropped[other] = true
		w.NamedConcurrency = cmp.Or(w.NamedConcurrency, other.NamedConcurrency)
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
	if unfinished.NamedConcurrency != 0 && w.NamedConcurrency != 0 {
		return w.NamedConcurrency == unfinished.NamedConcurrency
	}
	return unfinished.ResultFile == window.NameInLogDir(l.Dir, w.ResultFile)
}
