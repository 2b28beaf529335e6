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
	completed := lastCompletedOf(l.windows)

	deciding := map[string]int{} // by load
	for place, w := range l.windows {
		notARun := w.Afterwards && w.Result == nil
		cutShortEarlier := w.Attempt != l.pkg.attempt && w.Result == nil && w.Concurrency == nil // before it told its load
		notAskedFor := l.log == nil && l.PowerDir != "" && l.packageOf(w) == nil
		if notARun || cutShortEarlier || notAskedFor || completed.makesUpFor(w) {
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

// lastCompleted has the time at which the last window that completed was recorded.
type lastCompleted struct {
	byConcurrency map[int]int64    // that of --concurrency
	byCommand     map[string]int64 // its digest
}

func lastCompletedOf(windows []*window.Window) lastCompleted {
	last := lastCompleted{byConcurrency: map[int]int64{}, byCommand: map[string]int64{}}
	for _, w := range windows {
		if w.Completed() && w.Record != nil {
			command := w.Record.CommandDigest
			last.byConcurrency[w.NamedConcurrency] = max(last.byConcurrency[w.NamedConcurrency], w.Record.RecordedNS)
			last.byCommand[command] = max(last.byCommand[command], w.Record.RecordedNS)
		}
	}
	return last
}

// makesUpFor is for a window that failed before it could tell its load. A later one with
// its --concurrency or, without that flag, with the very same command, makes up for it.
func (last lastCompleted) makesUpFor(failed *window.Window) bool {
	if failed.Completed() || failed.Result != nil || failed.Record == nil {
		return false
	}

	var recordedNS int64
	var ranAgain bool
	switch {
	case failed.NamedConcurrency != 0:
		recordedNS, ranAgain = last.byConcurrency[failed.NamedConcurrency]
	case failed.Record.CommandDigest != "":
		recordedNS, ranAgain = last.byCommand[failed.Record.CommandDigest]
	}
	return ranAgain && recordedNS >= failed.Record.RecordedNS
}
