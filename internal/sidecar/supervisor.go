package sidecar

import (
	"context"
	"fmt"
	"os"
	"time"

	"srtscope/internal/reason"
)

// supervisor decides when a run ends. Every way out of it finishes the recording, once.
type supervisor struct {
	opts      Options
	recording *recording
	expired   <-chan time.Time // by --duration; nil without it

	missingShards string   // for the summary
	summary       *Summary // once the recording is finished; nil if it was never set up
}

func (s *supervisor) run() (status int, err error) {
	s.startTimer()
	ready, signal := s.awaitFirstScrapes()
	if ready && signal == nil && s.opts.leadsShards() {
		signal = s.awaitShardsStart()
	}

	switch {
	case signal != nil && s.opts.hasCommand():
		s.finish(ending{reason: "signal", deadline: time.Now().Add(afterSignal), interrupted: true, clientDead: true})
		return 0, &SignalError{signal, "before the command started"}

	case signal == nil && !ready:
		s.finish(ending{reason: "not every GPU answered", clientDead: true})
		return 0, fmt.Errorf("%w within --power-wait %s, so nothing was run", ErrGPUsSilent, s.opts.Power.Wait)

	case s.opts.hasCommand():
		status, err = s.runCommand()
		if status != 0 || err != nil {
			return status, err
		}

	default:
		s.runAlone(signal)
	}

	return 0, s.checkRequiredPower()
}

func (s *supervisor) checkRequiredPower() error {
	switch {
	case !s.opts.Power.Required:
		return nil
	case s.summary.Power == nil:
		return ErrPowerInvalid
	case len(s.summary.PowerFaults()) == 0:
		return nil
	case s.summary.OnlyInferredBounds():
		return fmt.Errorf("%w, since a result has no exact bounds. Everything was recorded, and srt-process estimates the energy. "+
			"To measure it, %s", ErrPowerInvalid, reason.ForExactBounds)
	}
	return ErrPowerInvalid
}

// runUnrecorded runs the command although the set-up has failed or stalled.
// One that stalled may still come through, and then records the rest of the run.
func (s *supervisor) runUnrecorded(cause error) (status int, err error) {
	cause = fmt.Errorf("cannot record in %s: %w", s.opts.Scraper.Dir, cause)
	if !s.opts.hasCommand() || s.opts.Power.Required {
		s.finish(ending{reason: "the set-up stalled", clientDead: true})
		return 0, cause
	}

	complaint := NothingCaptured + ": " + cause.Error()
	s.opts.Logger.Error(complaint)

	s.recording.overtaken.Store(true)
	s.startTimer()
	status, err = s.runCommand()
	if err == nil && s.summary == nil {
		s.opts.Logger.Error(complaint) // the first is far up in the job's log by now
	}
	return status, err
}

func (s *supervisor) startTimer() {
	if s.opts.Duration > 0 {
		s.expired = time.After(s.opts.Duration)
	}
}

// awaitFirstScrapes waits, before a command, for a scrape of each target; and if power is required, for every GPU.
func (s *supervisor) awaitFirstScrapes() (ready bool, signal os.Signal) {
	signals := s.opts.Command.Signals
	powerWait := s.opts.Power.Wait
	if !s.opts.hasCommand() && s.opts.Duration > 0 {
		powerWait = min(powerWait, s.opts.Duration)
	}
	late := time.After(powerWait)

	if s.opts.hasCommand() {
		signal = await(signals, s.recording.scraper.FirstRound(), time.After(firstRoundPatience))
	}
	if signal != nil || !s.opts.Power.Required {
		return true, signal
	}

	everyGPU := s.recording.power.collector.Ready()
	signal = await(signals, everyGPU, late)
	return isClosed(everyGPU), signal
}

// runAlone records without a command, until a signal comes, the duration passes or another sidecar ends it.
// signal is one that has come already.
func (s *supervisor) runAlone(signal os.Signal) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	var endedByOther <-chan struct{}
	switch {
	case s.opts.Attached:
		endedByOther = s.recording.watchForJobsSidecar(ctx)
	case s.opts.Shard.Index > 0:
		endedByOther = s.followLeader(ctx)
	}
	if signal == nil {
		signal = await(s.opts.Command.Signals, endedByOther, s.expired)
	}

	switch {
	case signal != nil:
		s.finish(ending{reason: "signal", deadline: time.Now().Add(afterSignalAlone)})
	case !isClosed(endedByOther):
		s.finish(ending{reason: durationPassed})
	case s.opts.Attached:
		s.opts.Logger.Info(jobHasSidecar + ", so this one ends")
		s.finish(ending{reason: jobHasSidecar, deadline: time.Now().Add(afterSignalAlone)})
	default:
		s.finish(ending{reason: "shard 0 finished"})
	}
}

func (s *supervisor) finish(end ending) {
	s.summary = s.recording.finish(end)
	if s.summary != nil {
		s.summary.MissingShards = s.missingShards
		s.opts.Finished(*s.summary)
	}
}
