package dcgm

import (
	"time"

	"srtscope/internal/powerwindow"
	"srtscope/internal/window"
)

// Window writes the window of one run of a client, into windows/ of the log directory
// and into the power package. It never edits the client's result.
type Window struct {
	Dir           string // windows/, two levels below the log directory
	Concurrency   int
	ResultFile    string
	BenchmarkType string         // used unless the manifest has one
	Zone          *time.Location // of times that the result gives without one
	Warnf         func(format string, args ...any)

	recorder window.Recorder
}

// Begin marks the window as running, just before its client starts.
func (w *Window) Begin() error { return w.current().Begin() }

// Fail marks a window that has begun as failed.
func (w *Window) Fail(reason string) error {
	_, err := w.current().Fail(reason)
	return err
}

// Complete writes the window by the client's result. If that is unusable, a
// window that has begun is marked as failed.
func (w *Window) Complete() error {
	windows, err := w.current().Complete()
	if err != nil || w.Warnf == nil {
		return err
	}

	for _, done := range windows {
		if !done.Exact() {
			w.Warnf("%s gives no exact bounds, so the energy of this window will be an estimate", w.ResultFile)
		}
		for _, problem := range done.Problems() {
			w.Warnf("%s", problem.Message)
		}
	}
	return nil
}

// current returns the recorder with the fields as they are now: a caller may set one between two steps.
func (w *Window) current() *window.Recorder {
	w.recorder.LogDir = powerwindow.LogDirOf(w.Dir)
	w.recorder.Concurrency = w.Concurrency
	w.recorder.ResultFile = w.ResultFile
	w.recorder.Zone = w.Zone
	w.recorder.Package = &powerwindow.Writer{Dir: w.Dir, BenchmarkType: w.BenchmarkType, ResultFile: w.ResultFile}
	return &w.recorder
}
