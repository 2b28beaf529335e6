package sidecar

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"srtscope/internal/child"
	"srtscope/internal/patient"
	"srtscope/internal/powerwindow"
	"srtscope/internal/procid"
	"srtscope/internal/reason"
	"srtscope/internal/window"
)

// WindowOptions describes one run of a client.
type WindowOptions struct {
	LogDir        string
	PackageDir    string // windows/ of the power package
	BenchmarkType string

	Concurrency int // 0 if it is not given
	Labels      map[string]string
	ResultFile  string
	Zone        *time.Location // of times that the result gives without one

	// Client has no Args if its result is there already.
	Client child.Command
	Logger *slog.Logger
}

// RunWindow records the window around one run of a client, or that of a finished result,
// and returns the client's exit status. As in Run, the client runs whatever happens to the window.
func RunWindow(opts WindowOptions) (status int, err error) {
	w := &windowRun{opts: opts, recorder: newRecorder(opts)}
	if len(opts.Client.Args) == 0 {
		if err := w.complete(); err != nil {
			return 0, err
		}
		return 0, w.lateCtrlC()
	}

	w.recorder.CommandDigest = window.Digest(opts.Client.Args, os.Environ())
	w.recorder.Process = procid.Self()
	w.step(w.recorder.Begin)

	opts.Client.DiesWithUs = true // its load would fall into the next window
	process, status, err := child.Start(opts.Client)
	if err != nil {
		w.fail("the client could not be started: " + err.Error())
		return 0, &StartError{Status: status, Err: err}
	}

	status = process.Wait()
	if status != 0 {
		w.fail(fmt.Sprintf("the client exited with status %d", status))
	} else {
		w.step(w.complete)
	}

	switch {
	case process.DiedOfCtrlC():
		return 0, ErrCtrlC
	case isClosed(process.Interrupted): // the client has given its own answer
		return status, nil
	}
	return status, w.lateCtrlC()
}

func newRecorder(opts WindowOptions) *window.Recorder {
	sidecar := os.Getenv(window.SidecarVariable)
	return &window.Recorder{
		LogDir:      opts.LogDir,
		Concurrency: opts.Concurrency,
		Labels:      opts.Labels,
		ResultFile:  opts.ResultFile,
		Zone:        opts.Zone,
		Sidecar:     sidecar,
		Package: &powerwindow.Writer{
			Dir:           opts.PackageDir,
			BenchmarkType: opts.BenchmarkType,
			ResultFile:    opts.ResultFile,
			UnderSidecar:  sidecar != "",
		},
	}
}

// windowRun takes a recorder through its steps, and logs what they show.
type windowRun struct {
	opts     WindowOptions
	recorder *window.Recorder
	stalled  bool // a step that was left behind still has the recorder
}

// step waits for as long as the work goes forward, so a large result is read to its end, and a stalled disk is left behind.
func (w *windowRun) step(work func() error) {
	if w.stalled {
		return
	}

	err := patient.RunWhileAlive(setupPatience, func(alive func()) error {
		w.recorder.Progress = alive
		return work()
	})
	if err != nil {
		w.stalled = errors.Is(err, patient.ErrStalled)
		w.opts.Logger.Error(fmt.Sprintf("%s IS NOT VALID: %v", w.headline(), err))
	}
}

// lateCtrlC returns ErrCtrlC if SIGINT came when there was no client to take it.
func (w *windowRun) lateCtrlC() error {
	for signals := w.opts.Client.Signals; len(signals) > 0; {
		if <-signals == os.Interrupt {
			return ErrCtrlC
		}
	}
	return nil
}

func (w *windowRun) headline() string {
	if w.opts.Concurrency == 0 {
		return "THE WINDOW"
	}
	return fmt.Sprintf("THE WINDOW OF CONCURRENCY %d", w.opts.Concurrency)
}

func (w *windowRun) fail(why string) {
	w.step(func() error {
		_, err := w.recorder.Fail(why)
		return err
	})
}

func (w *windowRun) complete() error {
	windows, err := w.recorder.Complete()
	if err != nil {
		return err
	}

	inferred := false
	for _, done := range windows {
		for _, problem := range done.Problems() {
			w.opts.Logger.Warn(problem.Message)
		}
		inferred = inferred || (!done.Placed() && len(done.Problems()) == 0)
	}

	// A sweep may have hours to go, so this is worth knowing now.
	if inferred {
		w.opts.Logger.Info(w.opts.ResultFile + " has no exact bounds, so its energy will be an estimate. " +
			"To measure it, " + reason.ForExactBounds)
	}
	return nil
}
