package processor

import (
	"maps"
	"slices"
	"strings"

	"srtscope/internal/window"
	"srtscope/processor/internal/run"
)

// powerShortfalls says why --require-power fails. It is never nil. The run's windows are those of l, in their order.
func (l *logDir) powerShortfalls(r *run.Run) []string {
	power := r.Summary.Power
	switch {
	case !l.hasPower():
		return []string{"power was not measured"}
	case len(l.windows) == 0:
		return []string{"there is no window"}
	}

	shortfalls := []string{}
	if l.log == nil && power != nil && len(l.pkg.audit.Windows) > 0 && !power.PublicationValid {
		shortfalls = append(shortfalls, "the power package is not valid: "+strings.Join(power.Reasons, ", "))
	}

	for _, place := range l.decidingWindows() {
		switch w := r.Windows[place]; {
		case w.Status == nil:
			shortfalls = append(shortfalls, w.Name+" has no window")
		case !w.Completed():
			shortfalls = append(shortfalls, w.Name+" did not complete")
		case !w.PowerValid:
			shortfalls = append(shortfalls, w.Name+" has no valid power: "+strings.Join(w.PowerReasons, ", "))
		}
	}
	return shortfalls
}

// decidingWindows returns the place of each load's last completed window or, if it has none, of its last.
func (l *logDir) decidingWindows() []int {
	deciding := map[string]int{} // by load
	for place, w := range l.windows {
		notARun := w.Afterwards && w.Result == nil
		cutShortEarlier := w.Attempt != l.pkg.attempt && w.Result == nil && w.Concurrency == nil // before it told its load
		notAskedFor := l.log == nil && l.PowerDir != "" && l.packageOf(w) == nil
		if notARun || cutShortEarlier || notAskedFor || l.wasRunAgain(w) {
			continue
		}

		load := run.LoadText(w.Concurrency, w.RequestRate)
		if earlier, known := deciding[load]; !known || decidesOver(w, l.windows[earlier]) {
			deciding[load] = place
		}
	}
	return slices.Sorted(maps.Values(deciding))
}

func decidesOver(w, other *window.Window) bool {
	if w.Completed() != other.Completed() {
		return w.Completed()
	}
	return w.TimeNS() >= other.TimeNS()
}

// wasRunAgain is for a window that failed before it could tell its load. A later one with
// its --concurrency or, without that flag, with the very same command, makes up for it.
func (l *logDir) wasRunAgain(failed *window.Window) bool {
	if failed.Completed() || failed.Result != nil || failed.Record == nil {
		return false
	}

	return slices.ContainsFunc(l.windows, func(w *window.Window) bool {
		if !w.Completed() || w.Record == nil || w.Record.RecordedNS < failed.Record.RecordedNS {
			return false
		}
		if failed.NamedConcurrency != 0 {
			return w.NamedConcurrency == failed.NamedConcurrency
		}
		return w.Record.CommandDigest != "" && w.Record.CommandDigest == failed.Record.CommandDigest
	})
}
