package dcgm

import (
	"time"

	"srtscope/internal/powerwindow"
	"srtscope/internal/window"
)

// Window writes the window of one run of a client. It never edits the client's result.
type Window struct {
	Dir           string // windows/, two levels below the log directory
	Concurrency   int
	ResultFile    string
	BenchmarkType string         // used unless the manifest has one
	Zone          *time.Location // of times that the result gives without one
	Warnf         func(format string, args ...any)

	recorder window.Recorder
	writer   powerwindow.Writer
}

// Begin marks the window as running, just before its client starts.
func (w *Window) Begin() error { return w.current().Begin() }

// Fail marks a window that has begun as failed.
func (w *Window) Fail(reason string) error { return w.current().Fail(reason) }

// Complete writes the window by the client's result. If that is unusable, a
// window that has begun is marked as failed.
func (w *Window) Complete() error { return w.current().Complete() }

// current returns the recorder with the fields as they are now: a caller may set one between two steps.
func (w *Window) current() *window.Recorder {
	w.writer.Dir = w.Dir
	w.writer.BenchmarkType = w.BenchmarkType

	w.recorder.Concurrency = w.Concurrency
	w.recorder.ResultFile = w.ResultFile
	w.recorder.Zone = w.Zone
	w.recorder.Warnf = w.Warnf
	w.recorder.Store = &w.writer
	return &w.recorder
}
