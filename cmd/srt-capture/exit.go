package main

import (
	"errors"
	"os"

	"srtscope/internal/child"
	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
)

// exitHandler turns the outcome of a run or a window into the way that the program ends.
type exitHandler struct {
	byCtrlC bool // it should die of SIGINT, so that a shell's loop ends too
}

func (h *exitHandler) errorFor(commandStatus int, err error) error {
	if notStarted, ok := errors.AsType[*sidecar.StartError](err); ok {
		return cli.Exitf(notStarted.Status, "%w", err)
	}
	if signalled, ok := errors.AsType[*sidecar.SignalError](err); ok {
		h.byCtrlC = signalled.Signal == os.Interrupt && child.AtTerminal()
		return cli.Exitf(child.SignalStatus(signalled.Signal), "%w", err)
	}

	switch {
	case errors.Is(err, sidecar.ErrCtrlC):
		h.byCtrlC = true
		return cli.Exit(child.SignalStatus(os.Interrupt))
	case errors.Is(err, sidecar.ErrNoGPUs):
		return cli.Usagef("%w", err)
	case errors.Is(err, sidecar.ErrGPUsSilent), errors.Is(err, sidecar.ErrPowerInvalid):
		return cli.Exitf(cli.Invalid, "%w", err)
	case err != nil:
		return err
	}
	return cli.Exit(commandStatus)
}
