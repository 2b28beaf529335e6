package powerwindow

import (
	"cmp"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"srtscope/dcgm/audit"
	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// FromAudit returns the windows of a package: the expected ones, and then the others.
// One that is a copy of a recorded window, or that its client wrote of the same run, is that window itself,
// which gains the audit's verdict.
//
// The others have only as much of a result as the package holds, which may be none.
func FromAudit(report *audit.Report, logDir string, recorded []*window.Window) (windows []*window.Window) {
	j := joiner{logDir: logDir, recorded: recorded, byID: map[string]*window.Window{}, byFile: map[string]*window.Window{}}
	for _, w := range recorded {
		j.byID[*w.WindowID] = w
	}

	for _, audited := range report.Windows {
		windows = append(windows, j.window(audited, false))
	}
	for _, audited := range report.Others {
		windows = append(windows, j.window(audited, true))
	}
	return windows
}

// HasStopped reports whether a package's manifest says when its collector stopped. That of a killed one does not.
func HasStopped(report *audit.Report) bool {
	return report.Manifest != nil && maybe.Of(report.Manifest.StoppedUnix) > 0
}

type joiner struct {
	logDir   string
	recorded []*window.Window
	byID     map[string]*window.Window // the recorded ones
	byFile   map[string]*window.Window // a faulty manifest may expect a window twice
}

func (j joiner) window(audited *audit.Window, unexpected bool) *window.Window {
	w := j.byFile[audited.ID]
	switch {
	case audited.File == nil:
		w = window.New(audited.Concurrency)
	case w == nil:
		w = j.fromFile(audited)
		takeEdits(w, audited)
		j.byFile[audited.ID] = w
	}

	w.Package = &window.InPackage{Faults: audited.Faults, Unexpected: unexpected}
	return w
}

func (j joiner) fromFile(audited *audit.Window) *window.Window {
	file := audited.File
	record := recordIn(file)
	if record == nil {
		if w := j.recordedRunOf(file); w != nil {
			return w
		}
		return fromContract(audited)
	}

	w := j.byID[record.ID]
	if w == nil || !w.Record.SameCall(record) || w.Package != nil { // windows/ was not kept, or the package's file was copied
		record.ID = cmp.Or(record.ID, audited.ID)
		record.Requests = 0
		w = record.Window(j.logDir)
	}
	if w.Status == schema.WindowRunning && file.Status == schema.WindowInterrupted {
		w.Status = file.Status
		w.Failure = *file.Reason
	}
	return w
}

// recordedRunOf returns the recorded window of the run that another writer's window tells of, or nil.
func (j joiner) recordedRunOf(file *schema.Window) *window.Window {
	resultPath := filepath.Join(j.logDir, file.ResultPath)
	for _, w := range slices.Backward(j.recorded) {
		if w.Package == nil && isSameRun(w, file) && outfile.Same(w.Record.ResultPath(j.logDir), resultPath) {
			return w
		}
	}
	return nil
}

// isSameRun takes two windows of one result file.
func isSameRun(w *window.Window, file *schema.Window) bool {
	if w.Record.Command == nil {
		sameStart := w.Result != nil && (!w.Result.HasBounds() || math.Abs(*w.Result.StartUnix-file.StartUnix) < 1)
		return sameStart && maybe.Of(w.Result.DurationS) == maybe.Of(file.DurationS)
	}

	lifetime := w.Record.Command.Span()
	if file.StartUnix < math.Floor(lifetime.From) { // a client may cut its times to whole seconds
		return false
	}
	if !maybe.Known(lifetime.To) { // a finished window may be that of any later run
		return file.EndUnix == nil
	}
	return file.StartUnix <= lifetime.To
}

// takeEdits follows a result whose counts were changed after the window copied them, since the validators read the result.
func takeEdits(w *window.Window, audited *audit.Window) {
	copies, err := client.Parse(audited.File.Result, time.UTC)
	if err != nil || audited.Result == nil || w.Result == nil {
		return
	}

	then, now := copies[0], audited.Result
	edited := *w.Result
	takeIfChanged(&edited.Concurrency, then.Concurrency, now.Concurrency)
	takeIfChanged(&edited.Completed, then.Completed, now.Completed)
	takeIfChanged(&edited.InputTokens, then.InputTokens, now.InputTokens)
	takeIfChanged(&edited.OutputTokens, then.OutputTokens, now.OutputTokens)
	w.SetResult(&edited)
}

func takeIfChanged(field **float64, then, now *float64) {
	if !reflect.DeepEqual(then, now) {
		*field = now
	}
}

func fromContract(audited *audit.Window) *window.Window {
	file := audited.File
	w := window.New(audited.Concurrency)
	w.WindowID = new(audited.ID)
	w.Status = file.Status
	w.Failure = *cmp.Or(file.Reason, new(""))
	w.ResultFile = filepath.Clean(file.ResultPath)

	if results, err := client.Parse(file.Result, time.UTC); err == nil && results[0].HasDuration() {
		w.SetResult(&results[0])
		w.OnlyCopy = true
	}

	span := window.Span{From: file.StartUnix, To: maybe.Of(file.EndUnix)}
	if file.Inferred() {
		w.Infer(span, file.Bounds)
	} else {
		w.SetBounds(span, cmp.Or(file.Bounds, schema.BoundsResult), 0)
	}
	return w
}
