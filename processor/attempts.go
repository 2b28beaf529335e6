package processor

import (
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/schema"
)

// middleNS returns the middle of a window or, if it has no end, its time.
func middleNS(w *window.Window) int64 {
	if w.Bounded() {
		return w.StartNS + (w.EndNS-w.StartNS)/2
	}
	return w.TimeNS()
}

// numberAttempts follows the placing of the windows. One without any time is expected of the package.
func (l *logDir) numberAttempts() {
	for _, w := range slices.Concat(l.windows, l.listed) {
		w.Attempt = l.attempts.OfRun(w.TimeNS(), middleNS(w)).Number
		if w.TimeNS() == 0 {
			w.Attempt = l.pkg.attempt
		}

		if w.Status == schema.WindowRunning && w.Attempt < l.attempts.Last().Number { // a kill left nobody to close it
			w.Status = schema.WindowInterrupted
			w.Failure = fmt.Sprintf("attempt %d ended before the client did", w.Attempt)
		}
	}
}

// dropMissingThatRanEarlier takes out the empty window of a concurrency that the last attempt left out, and an earlier one completed.
func (l *logDir) dropMissingThatRanEarlier() {
	if slices.Contains(schema.Codes(l.pkg.audit.Faults...), schema.WindowMalformed) { // that file may be of any concurrency
		return
	}

	ranEarlier := map[int]bool{}
	for _, w := range l.windows {
		if w.Completed() && w.Attempt < l.pkg.attempt {
			ranEarlier[w.NamedConcurrency] = true
		}
	}
	l.windows = slices.DeleteFunc(l.windows, func(w *window.Window) bool {
		hasDamagedFile := w.Package != nil && len(w.Package.Faults) > 1 // the first says that it is missing
		return w.Status == "" && !hasDamagedFile && ranEarlier[w.NamedConcurrency]
	})
}

// attemptsNote says which windows each attempt has, if there are several.
func (l *logDir) attemptsNote() string {
	if len(l.attempts) < 2 {
		return ""
	}

	names := map[int][]string{}
	for _, w := range l.windows {
		if w.Status != "" {
			names[w.Attempt] = append(names[w.Attempt], l.places[w].name)
		}
	}

	var parts []string
	for _, a := range l.attempts {
		if len(names[a.Number]) > 0 {
			ran := reason.ListNames(names[a.Number])
			parts = append(parts, fmt.Sprintf("attempt %d%s ran %s", a.Number, l.packagesOfAttempt(a), ran))
		}
	}
	if len(parts) > reason.MaxNamed {
		parts = append(parts[:reason.MaxNamed], "windows.parquet has the attempt of each window")
	}

	count := fmt.Sprintf("there were %d attempts", len(l.attempts))
	return strings.Join(append([]string{count}, parts...), "; ")
}

func (l *logDir) packagesOfAttempt(a *attempts.Attempt) (inBrackets string) {
	var names []string
	for _, p := range l.packages {
		if p.hasPower && p.attempt == a.Number {
			names = append(names, p.name+"/")
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (" + reason.ListNames(names) + ")"
}

// renamedNote names the workers that the figures call otherwise than their sidecar did.
func (l *logDir) renamedNote() string {
	var renamed []string
	for _, s := range l.attempts.Sidecars() {
		for _, worker := range s.Renamed() {
			renamed = append(renamed, fmt.Sprintf("%s of %s is %s here", worker, s.FileName(), s.WorkerName(worker)))
		}
	}
	if len(renamed) == 0 {
		return ""
	}
	return "sidecars that ran together each named their own workers, so " + reason.ListNames(renamed)
}

// A stored plan has its warnings only as text, so these openings are a part of capture.json's format.
const (
	unmappedOpening   = "could not tell"
	unverifiedOpening = "the plan is unverified"
)

func planWarnings(s *attempts.Sidecar, opening string) []string {
	isOther := func(warning string) bool { return !strings.HasPrefix(warning, opening) }
	return slices.DeleteFunc(slices.Clone(s.Plan.Warnings), isOther)
}

// unmappedNote repeats that a sidecar took the job's GPU indexes for the node's.
// It is no warning, since that is right on whole nodes.
func (l *logDir) unmappedNote() string {
	for _, s := range l.attempts.Sidecars() {
		if warnings := planWarnings(s, unmappedOpening); len(warnings) > 0 && l.hasPower() {
			return "srt-capture " + warnings[0]
		}
	}
	return ""
}

// unverifiedWarnings repeats why a sidecar could not be sure of its targets.
func (l *logDir) unverifiedWarnings() (warnings []string) {
	const onlyVariables = ": it came from srt-slurm's variables alone, so workers may be missing; give srt-capture --recipe"

	for _, s := range l.attempts.Sidecars() {
		if !s.Plan.Unverified {
			continue
		}

		causes := planWarnings(s, unverifiedOpening)
		if len(causes) == 0 {
			causes = []string{unverifiedOpening + onlyVariables}
		}
		warnings = distinct.Append(warnings, causes...)
	}
	return warnings
}
