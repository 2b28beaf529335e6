package sidecar

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"srtscope/internal/child"
	"srtscope/internal/patient"
	"srtscope/internal/powerwindow"
	"srtscope/internal/window"
)

// WindowOptions describes one run of a client.
type WindowOptions struct {
	Dir           string // windows/ of the power package
	BenchmarkType string
	Concurrency   int
	ResultFile    string
	Zone          *time.Location // of times that the result gives without one

	// Client has no Args if its result is there already.
	Client child.Command
	Logger *slog.Logger
}

// RunWindow records the window around one run of a client, or that of a finished result,
// and returns the client's exit status. As in Run, the client runs whatever happens to the window.
func RunWindow(opts WindowOptions) (status int, err error) {
	recorder := &window.Recorder{
		Concurrency: opts.Concurrency,
		ResultFile:  opts.ResultFile,
		Zone:        opts.Zone,
		Store:       &powerwindow.Writer{Dir: opts.Dir, BenchmarkType: opts.BenchmarkType},
		Warnf:       func(format string, args ...any) { opts.Logger.Warn(fmt.Sprintf(format, args...)) },
	}
	if len(opts.Client.Args) == 0 {
		return 0, recorder.Complete()
	}

	stalled := false // a step that was left behind still has the recorder
	step := func(write func() error) {
		if stalled {
			return
		}
		if err := patient.Run(setupPatience, write); err != nil {
			stalled = errors.Is(err, patient.ErrStalled)
			opts.Logger.Error(fmt.Sprintf("THE WINDOW OF CONCURRENCY %d IS NOT VALID: %v", opts.Concurrency, err))
		}
	}
	fail := func(why string) {
		step(func() error { return recorder.Fail(why) })
	}

	step(recorder.Begin)
	process, status, err := child.Start(opts.Client)
	if err != nil {
		fail("the client could not be started: " + err.Error())
		return 0, &StartError{Status: status, Err: err}
	}

	status = process.Wait()
	if status != 0 {
		fail(fmt.Sprintf("the client exited with status %d", status))
		return status, nil
	}
	step(recorder.Complete)
	return 0, nil
}
