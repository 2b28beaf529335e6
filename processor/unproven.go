package processor

import (
	"math"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Tables without an origin, such as the first release's, are held against what their directory gives now.

// holdsMeasurement reports whether a directory has more of a run than the sidecar's notes and errors.
func holdsMeasurement(dir string) bool {
	return slices.ContainsFunc(Input{Dir: dir}.sourceNames(), func(name string) bool {
		segment, _ := schema.ParseSegment(name)
		return exists(dir, name) && segment.Stream != schema.StreamCapture && segment.Stream != schema.StreamErrors
	})
}

func holdsMetrics(dir string) bool { return len(filesIn(dir, segmentsOf(schema.StreamMetrics))) > 0 }

// namedResults returns the loose results that only --result can have given the tables, since a window has the name of each.
func (s *storedRun) namedResults(dir string) (names []string) {
	ids := map[string]bool{}
	for _, w := range s.Windows {
		if w.WindowID != nil {
			ids[*w.WindowID] = true
		}
	}

	in := Input{Dir: dir}
	readAnyway := in.sourceNames()
	for _, pattern := range looseResults {
		for _, name := range in.namesOf(filesIn(dir, pattern)) {
			if ids[window.Stem(name)] && !slices.Contains(readAnyway, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// agreesWith reports whether the tables are of a fresh Run's capture, and have each of its clients' runs.
func (s *storedRun) agreesWith(fresh *run.Run, dir string) bool {
	if holdsMetrics(dir) && fresh.Summary.RunID != s.Summary.RunID {
		return false
	}

	storedWindows := withClientRate(s.Run)
	for _, w := range withClientRate(fresh) {
		isSameRun := func(stored *run.MeasuredWindow) bool {
			return !differ(stored.ClientOutputTokensPerS, w.ClientOutputTokensPerS) && !differ(stored.ClientTTFTP99S, w.ClientTTFTP99S)
		}
		if !slices.ContainsFunc(storedWindows, isSameRun) {
			return false
		}
	}
	return true
}

// differ is false if either is unknown.
func differ(a, b *float64) bool {
	const rounding = 1e-9
	return math.Abs(maybe.Of(a)-maybe.Of(b)) > rounding*maybe.Of(a)
}

// knowsMoreThan reports whether the tables have what flags gave them, or what files did that are now gone.
func (s *storedRun) knowsMoreThan(fresh *run.Run, dir string) bool {
	isGone := func(name string) bool { return !exists(dir, name) }

	hasMoreResults := len(s.namedResults(dir)) > 0 || len(withClientRate(s.Run)) > len(withClientRate(fresh))
	hasLostMetrics := s.Summary.StartNS != nil && !holdsMetrics(dir)
	hasLostPower := hasPower(s.Run) && !hasPower(fresh) && slices.ContainsFunc(Input{Dir: dir}.sourceNames(), isGone)
	return hasMoreResults || hasLostMetrics || hasLostPower
}

func withClientRate(r *run.Run) []*run.MeasuredWindow {
	return slices.DeleteFunc(slices.Clone(r.Windows), func(w *run.MeasuredWindow) bool { return w.ClientOutputTokensPerS == nil })
}

func hasPower(r *run.Run) bool {
	return slices.ContainsFunc(r.Windows, func(w *run.MeasuredWindow) bool { return w.PowerValid || w.JoulesPerOutputToken != nil })
}
