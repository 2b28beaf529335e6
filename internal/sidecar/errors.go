package sidecar

import (
	"errors"
	"fmt"
	"os"
)

// Errors of Run under Power.Required.
var (
	ErrNoGPUs       = errors.New("--require-power needs a plan with GPUs")
	ErrGPUsSilent   = errors.New("--require-power: not every GPU answered")
	ErrPowerInvalid = errors.New("--require-power: the power package is not valid")
)

// ErrCtrlC means that the files are final, and the program should now die of SIGINT, as its command did or would have.
var ErrCtrlC = errors.New("interrupted")

// StartError means that the user's command could not be started.
type StartError struct {
	Status int // what a shell would give
	Err    error
}

func (e *StartError) Error() string { return "starting the command: " + e.Err.Error() }

func (e *StartError) Unwrap() error { return e.Err }

// SignalError means that a signal ended the run before the user's command had started.
type SignalError struct {
	Signal os.Signal
	When   string
}

func (e *SignalError) Error() string { return fmt.Sprintf("%s %s", e.Signal, e.When) }
