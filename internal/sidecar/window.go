package sidecar

import (
	"errors"
	"fmt"
	"log/slog"

	"srtscope/dcgm"
	"srtscope/internal/child"
	"srtscope/internal/cli"
	"srtscope/internal/patient"
)

// RunWindow writes the window around one run of a client, or without a command
// that of a finished result. As in Run, the client runs whatever happens to the
// window, and the error carries its exit status.
func RunWindow(w *dcgm.Window, client child.Command, logger *slog.Logger) error {
	w.Warnf = func(format string, args ...any) { logger.Warn(fmt.Sprintf(format, args...)) }
	if len(client.Args) == 0 {
		return w.Complete()
	}
	stalled := false // a step that was left behind still has w
	step := func(write func() error) {
		if stalled {
			return
		}
		err := patient.Run(setupPatience, write)
		if stalled = errors.Is(err, patient.ErrStalled); err != nil {
			logger.Error(fmt.Sprintf("THE WINDOW OF CONCURRENCY %d IS NOT VALID: %v", w.Concurrency, err))
		}
	}

	step(w.Begin)
	process, status, err := child.Start(client)
	if err != nil {
		step(func() error { return w.Fail("the client could not be started: " + err.Error()) })
		return cli.Exitf(status, "starting the command: %w", err)
	}
	if status = process.Wait(); status == 0 {
		step(w.Complete)
	} else {
		step(func() error { return w.Fail(fmt.Sprintf("the client exited with status %d", status)) })
	}
	return cli.Exit(status)
}
