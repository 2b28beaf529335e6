package stored

import (
	"math"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/sources"
)

// Tables without an origin, such as the first release's, are held against what their directory gives now.

// findNamedResults returns the loose results of which a window has the name, and that are not read without --result.
func (s *Run) findNamedResults() (names []string) {
	ids := map[string]bool{}
	for _, w := range s.Windows {
		if w.WindowID != nil {
			ids[*w.WindowID] = true
		}
	}

	readAnyway := map[string]bool{}
	for _, name := range s.dir.sources() {
		readAnyway[name] = true
	}

	in := sources.Input{Dir: s.dir.path}
	for _, pattern := range looseResults {
		for _, name := range in.NamesOf(sources.FilesIn(in.Dir, pattern)) {
			if ids[window.Stem(name)] && !readAnyway[name] {
				names = append(names, name)
			}
		}
	}
	return names
}

// IsBetterThan reports whether tables without an origin are of the same run as a fresh reading, and know more of it.
func (s *Run) IsBetterThan(fresh *run.Run) bool { return s.agreesWith(fresh) && s.knowsMoreThan(fresh) }

// agreesWith reports whether the tables are of a fresh Run's capture, and have each of its clients' runs.
func (s *Run) agreesWith(fresh *run.Run) bool {
	if s.dir.holdsMetrics() && fresh.Summary.RunID != s.Summary.RunID {
		return false
	}

	storedWindows := withClientRate(s.Run)
	for _, w := range withClientRate(fresh) {
		isSameRun := func(stored *run.MeasuredWindow) bool {
			return !differ(stored.ClientOutputTokensPerS, w.ClientOutputTokensPerS) &&
				!differ(stored.ClientTTFTP99S, w.ClientTTFTP99S)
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
func (s *Run) knowsMoreThan(fresh *run.Run) bool {
	hasMoreResults := len(s.NamedResults) > 0 || len(withClientRate(s.Run)) > len(withClientRate(fresh))
	hasLostMetrics := s.Summary.StartNS != nil && !s.dir.holdsMetrics()
	hasLostPower := hasPower(s.Run) && !hasPower(fresh) && s.dir.lacksASource()
	return hasMoreResults || hasLostMetrics || hasLostPower
}

func withClientRate(r *run.Run) []*run.MeasuredWindow {
	return slices.DeleteFunc(slices.Clone(r.Windows), func(w *run.MeasuredWindow) bool { return w.ClientOutputTokensPerS == nil })
}

func hasPower(r *run.Run) bool {
	return slices.ContainsFunc(r.Windows, func(w *run.MeasuredWindow) bool { return w.PowerValid || w.JoulesPerOutputToken != nil })
}
