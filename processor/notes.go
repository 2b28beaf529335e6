package processor

import (
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// notes returns what is no fault, and still explains the figures. It is never nil. The run's windows are those of l, in their order.
func (l *logDir) notes(r *run.Run) []string {
	notes := []string{
		l.inferredNote(r),
		lastFailedNote(r),
		shortNote(r),
		l.onlyCopyNote(r),
		l.packageNote(),
		l.goodputNote(r),
		doubtNote(r, reason.OnlyRecentBatches),
		doubtNote(r, reason.OnlyLastRank),
		l.saBenchNote(),
		l.attemptsNote(),
		l.renamedNote(),
		l.unmappedNote(),
		loggedBoundsNote(r),
	}
	if l.log != nil {
		notes = append(notes, r.Summary.Power.Notes...)
	}
	notes = append(notes, hostNotes(r)...)
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// noteOn names the windows before what it says of them. It returns "" if there are none.
func noteOn(windows []*run.MeasuredWindow, says string) string {
	if len(windows) == 0 {
		return ""
	}

	var names []string
	for _, w := range windows {
		names = append(names, w.Name)
	}
	return reason.ListNames(names) + ": " + says
}

func windowsWith(r *run.Run, wanted func(*run.MeasuredWindow) bool) []*run.MeasuredWindow {
	return slices.DeleteFunc(slices.Clone(r.Windows), func(w *run.MeasuredWindow) bool { return !wanted(w) })
}

func hasBoundsFrom(w *run.MeasuredWindow, source string) bool {
	return w.BoundsSource != nil && *w.BoundsSource == source
}

// largestDoubtS is at least a tenth of a second, so that it is never printed as 0.0.
func largestDoubtS(windows []*run.MeasuredWindow) float64 {
	doubtS := 0.1
	for _, w := range windows {
		doubtS = max(doubtS, *w.BoundsUncertaintyS)
	}
	return doubtS
}

// soAnEstimate ends a note on inferred bounds.
const soAnEstimate = ", so the energy is an estimate. To measure it, " + reason.ForExactBounds

// inferredNote leaves out the windows whose bounds were not trusted, since those have a warning with its own remedy.
func (l *logDir) inferredNote(r *run.Run) string {
	inferred := windowsWith(r, func(w *run.MeasuredWindow) bool {
		return hasBoundsFrom(w, schema.BoundsActivity) && !slices.Contains(w.Warnings, reason.BoundsOutsideCommand.Code)
	})

	seen := fmt.Sprintf("the bounds are inferred from the servers' work, to within %.1f s", largestDoubtS(inferred))
	if !l.hasPower() {
		return noteOn(inferred, seen+". For exact bounds, "+reason.ForExactBounds)
	}
	return noteOn(inferred, seen+soAnEstimate)
}

func loggedBoundsNote(r *run.Run) string {
	inferred := windowsWith(r, func(w *run.MeasuredWindow) bool { return hasBoundsFrom(w, schema.BoundsPowerLog) })

	seen := fmt.Sprintf("the client gave no bounds, and the power log places them to within %.1f s", largestDoubtS(inferred))
	return noteOn(inferred, seen+soAnEstimate)
}

func lastFailedNote(r *run.Run) string {
	doubtful := windowsWith(r, func(w *run.MeasuredWindow) bool {
		return w.Valid && hasBoundsFrom(w, schema.BoundsResult) && maybe.Of(w.BoundsUncertaintyS) > 0
	})

	const says = "a request that failed may have been the last to end, " +
		"so the bounds are known only to within %.1f s, and any energy is an estimate"
	return noteOn(doubtful, fmt.Sprintf(says, largestDoubtS(doubtful)))
}

func shortNote(r *run.Run) string {
	short := windowsWith(r, func(w *run.MeasuredWindow) bool {
		_, reasons := w.Figures.GradeOf("total_gpu_energy_j")
		return slices.Contains(reasons, reason.FewReadings.Code)
	})
	return noteOn(short, reason.FewReadings.Meaning+", so its energy is an estimate: "+reason.FewReadings.Remedy)
}

// doubtNote names the figures whose grade a limit of the engine has lowered.
func doubtNote(r *run.Run, why *reason.Reason) string {
	var names []string
	doubted := windowsWith(r, func(w *run.MeasuredWindow) bool {
		figures := w.Figures.Doubted(why)
		names = distinct.Append(names, figures...)
		return len(figures) > 0
	})
	return noteOn(doubted, fmt.Sprintf("%s: %s (%s)", strings.Join(names, ", "), why.Detail().Message, why.Code))
}

// onlyCopyNote leaves out the windows that have a warning about their result.
func (l *logDir) onlyCopyNote(r *run.Run) string {
	var copied []*run.MeasuredWindow
	for place, w := range r.Windows {
		if l.windows[place].OnlyCopy && len(w.PowerDetails) == 0 {
			copied = append(copied, w)
		}
	}
	return noteOn(copied, "the client's own result was not found, "+
		"so any request rate, failures and requests are unknown: name it with --result")
}

// packageNote says why a package cannot be published, where nothing went wrong and the note on bounds does not say it.
func (l *logDir) packageNote() string {
	exact := func(w *window.Window) bool { return w.Completed() && w.Exact() && l.packageOf(w) == l.pkg }
	if l.log != nil || !l.pkg.hasPower || !slices.ContainsFunc(l.windows, exact) {
		return ""
	}

	const consequence = ", so it cannot be published. The figures here do not depend on that"
	switch {
	case len(l.pkg.audit.Windows) == 0:
		return "the power package holds only recorded windows that have a concurrency, and there is none" + consequence
	case slices.ContainsFunc(l.listed, l.ranOnlyEarlier):
		return "the power package expects a concurrency that only an earlier attempt ran" + consequence
	case slices.Contains(schema.Codes(l.pkg.audit.AllFaults()...), reason.WindowDuplicate.Code):
		return "the power package has several windows of one concurrency" + consequence
	}
	return ""
}

// ranOnlyEarlier is true of a listed window that dropMissingThatRanEarlier took out.
func (l *logDir) ranOnlyEarlier(w *window.Window) bool {
	_, isShown := l.places[w]
	return !isShown && slices.Contains(schema.Codes(w.Package.Faults...), reason.WindowMissing.Code)
}

// goodputNote answers --goodput, whose figure has no column.
func (l *logDir) goodputNote(r *run.Run) string {
	if !l.Goodput.given() {
		return ""
	}

	var rates []string
	for _, w := range r.Windows {
		if perS := w.Figures.Value("goodput_requests_per_s"); w.Valid && maybe.Known(perS) {
			rates = append(rates, fmt.Sprintf("%s at %s", cli.Number(&perS), w.Name))
		}
	}
	return figuresNote("goodput, in requests a second", rates, maxGoodputs)
}

// These keep a note that lists windows to a few lines.
const (
	maxGoodputs    = 30
	maxHostWindows = 12
)

// figuresNote lists what the first windows have. It returns "" if there are none.
func figuresNote(title string, byWindow []string, most int) string {
	if len(byWindow) == 0 {
		return ""
	}
	if len(byWindow) > most {
		byWindow = append(byWindow[:most], "and more in figures.parquet")
	}
	return title + ": " + strings.Join(byWindow, "; ")
}
