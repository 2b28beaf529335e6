package main

import (
	"errors"

	"srtscope/internal/child"
	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
)

// exitFor turns the outcome of a run or a window into the program's exit code.
func exitFor(commandStatus int, err error) error {
	if notStarted, ok := errors.AsType[*sidecar.StartError](err); ok {
		return cli.Exitf(notStarted.Status, "%w", err)
	}
	if signalled, ok := errors.AsType[*sidecar.SignalError](err); ok {
		return cli.Exitf(child.SignalStatus(signalled.Signal), "%w", err)
	}

	switch {
	case errors.Is(err, sidecar.ErrNoGPUs):
		return cli.Usagef("%w", err)
	case errors.Is(err, sidecar.ErrGPUsSilent), errors.Is(err, sidecar.ErrPowerInvalid):
		return cli.Exitf(cli.Invalid, "%w", err)
	case err != nil:
		return err
	}
	return cli.Exit(commandStatus)
}
