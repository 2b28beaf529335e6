package results

import (
	"slices"

	"srtscope/internal/powerwindow"
	"srtscope/internal/window"
)

// knownRuns finds the window that a run of --result has already.
type knownRuns struct {
	recorded      map[window.Counts][]*window.Window
	made          map[window.Counts][]*window.Window
	byFingerprint map[window.Fingerprint]*window.Window // those that were made
}

func newKnownRuns(recorded []*window.Window) *knownRuns {
	k := &knownRuns{
		recorded:      map[window.Counts][]*window.Window{},
		made:          map[window.Counts][]*window.Window{},
		byFingerprint: map[window.Fingerprint]*window.Window{},
	}
	for _, w := range recorded {
		if w.Result != nil {
			counts := window.CountsOf(w.Result)
			k.recorded[counts] = append(k.recorded[counts], w)
		}
	}
	return k
}

func (k *knownRuns) add(w *window.Window) {
	key := window.FingerprintOf(w.Result)
	k.made[key.Counts] = append(k.made[key.Counts], w)
	if key.IsUnique() {
		k.byFingerprint[key] = w
	}
}

// windowOf returns nil for a run that is new. A window that has only the package's copy of the run gains the rest.
func (k *knownRuns) windowOf(run resultRun, path string) *window.Window {
	key := window.FingerprintOf(run.Result)
	candidates := k.recorded[key.Counts]
	if mayRetell(run, path) {
		candidates = slices.Concat(candidates, k.made[key.Counts])
	}

	for _, w := range candidates {
		if !w.IsRunOf(run.Result) {
			continue
		}
		if w.OnlyCopy && !powerwindow.IsCopy(path) {
			takeOriginal(w, []resultRun{run})
		}
		return w
	}
	return k.byFingerprint[key]
}

// mayRetell reports whether a run may be another form of one in another file: a copy of ours, or AIPerf's records.
func mayRetell(run resultRun, path string) bool {
	return powerwindow.IsCopy(path) || (run.Converted && run.HasBounds())
}
