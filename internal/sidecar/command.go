package sidecar

import (
	"slices"
	"time"

	"srtscope/internal/child"
)

const durationPassed = "--duration passed"

// runCommand runs the user's command, finishes the recording when that is due, and waits for the command.
func (s *supervisor) runCommand() (status int, err error) {
	command := s.opts.Command
	command.Env = slices.Concat(command.Env, windowVariables(s.opts), []string{concurrenciesVariable(s.opts.Plan)})

	process, status, err := child.Start(command)
	if err != nil {
		s.finish(ending{reason: "the command could not be started", status: &status})
		return 0, &StartError{Status: status, Err: err}
	}

	s.finish(s.awaitEnding(process))
	// Elsewhere no shell waits to hear of it, and a caller that sent the signal expects an exit status.
	if process.DiedOfCtrlC() && child.AtTerminal() {
		return 0, ErrCtrlC
	}
	return process.Wait(), nil
}

// awaitEnding waits until the command ends, a signal comes or the duration passes.
func (s *supervisor) awaitEnding(process *child.Process) ending {
	end := ending{reason: "the command ended"}
	select {
	case <-process.Exited:
	case <-process.Interrupted:
	case <-s.expired:
		end.reason = durationPassed
		if s.recording.running() {
			s.opts.Logger.Info("--duration has passed: the capture ends, and the command goes on")
		}
	}

	if s.signalled(process) {
		end = ending{reason: "signal", deadline: time.Now().Add(afterSignal), interrupted: true}
		end.clientDead = process.Gone(commandGrace)
	} else {
		end.clientDead = process.Gone(0)
	}

	if isClosed(process.Exited) {
		end.status = new(process.Wait())
	}
	return end
}

// signalled reports whether a signal is ending the run. SLURM signals every
// process of a step, so the command may die of one before our own is seen.
func (s *supervisor) signalled(process *child.Process) bool {
	failed := isClosed(process.Exited) && process.Wait() != 0
	if failed && await(s.opts.Command.Signals, process.Interrupted, time.After(child.SignalLag)) != nil {
		return true
	}
	return isClosed(process.Interrupted)
}
