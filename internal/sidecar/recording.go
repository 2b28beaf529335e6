package sidecar

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"srtscope/dcgm"
	"srtscope/dcgm/audit"
	"srtscope/internal/cli"
	"srtscope/internal/patient"
	"srtscope/internal/warn"
	"srtscope/schema"
	"srtscope/scraper"
)

// recording is everything that a run writes.
type recording struct {
	opts    Options
	log     *warn.Log
	state   *stateFile
	health  *health
	scraper *scraper.Scraper
	started time.Time
	clock   *clockWatch
	power   power
	audit   *audit.Report // of the final package
}

func startRecording(opts Options, log *warn.Log) (*recording, error) {
	state, err := claimState(opts)
	if err != nil {
		return nil, err
	}
	r := &recording{opts: opts, log: log, state: state, started: time.Now()}
	if r.power, err = startPower(opts, log); err != nil {
		return nil, errors.Join(err, os.Remove(state.path))
	}
	targets := opts.Shard.of(opts.Plan.Targets)
	servers := len(targets)
	if r.power.collector != nil {
		targets = append(targets, r.power.collector.Targets()...)
	}
	r.health = newHealth(targets, log)

	opts.Scraper.Segment, opts.Scraper.Warnf, opts.Scraper.PowerInterval = state.number, log.Warnf, dcgm.Interval
	opts.Scraper.Observe = func(s scraper.Scrape) {
		r.health.observe(s)
		if s.Target >= servers {
			r.power.observe(s.Target-servers, s)
		}
	}
	if r.scraper, err = scraper.Start(targets, opts.Scraper); err != nil {
		return nil, err
	}
	r.clock = watchClock(opts.Scraper.WallClock, func(step schema.ClockStep) {
		log.Keyed("clock", "the wall clock stepped by "+time.Duration(step.StepS*1e9).String())
		state.addClockStep(step)
	})
	state.keepFresh(r.describe, log)
	opts.Logger.Info("capturing", "targets", len(targets), "interval", opts.Scraper.Interval, "dir", opts.Scraper.Dir)
	return r, nil
}

// awaitStart waits for the first scrapes and, if power is required, for every GPU.
func (r *recording) awaitStart() (ready bool, signal os.Signal) {
	signals, late := r.opts.Command.Signals, time.After(r.opts.Power.Wait)
	if len(r.opts.Command.Args) > 0 {
		signal = await(signals, r.scraper.FirstRound(), time.After(firstRoundPatience))
	} else if r.opts.Duration > 0 {
		late = time.After(min(r.opts.Power.Wait, r.opts.Duration))
	}
	if signal != nil || !r.opts.Power.Required {
		return true, signal
	}
	signal = await(signals, r.power.collector.Ready(), late)
	return isClosed(r.power.collector.Ready()), signal
}

// verdict follows finish. It is an error if power is required and not valid.
func (r *recording) verdict() error {
	if r.opts.Power.Required && (r.audit == nil || !r.audit.Valid()) {
		return cli.Exitf(cli.Invalid, "--require-power: the power package is not valid")
	}
	return nil
}

// describe fills in the parts of capture.json that change during the run.
func (r *recording) describe(c *schema.Capture) {
	counts, written := r.scraper.Counts()
	c.Targets, c.Usage, c.Warnings, c.Simulated = counts, ownUsage(written), r.log.All(), r.health.simulated.Load()
}

// finish scrapes once more, makes the files final and prints the summary.
func (r *recording) finish(end ending) {
	hurried := !end.deadline.IsZero()
	if hurried {
		r.scraper.Stop(hurriedLastScrapes)
	} else {
		r.scraper.Stop(lastScrapes)
	}
	rows := int64(len(r.opts.Plan.GPUs)) * int64(time.Since(r.started)/dcgm.Interval)
	files, auditing := filesPatience, filesPatience+time.Duration(rows*int64(auditPerRow))
	if hurried {
		files, auditing = min(files, time.Until(end.deadline)), time.Until(end.deadline)
	}
	r.clock.stop()
	stoppedNS := r.opts.Scraper.WallClock()

	// Side by side, so that one stalled file does not cost the others.
	var stateErr, powerErr error
	var both sync.WaitGroup
	both.Go(func() {
		r.audit, powerErr = patient.Do(auditing, func() (*audit.Report, error) { return r.power.finish(end) })
	})
	stateErr = patient.Run(files, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), files/2)
		defer cancel()
		return errors.Join(r.scraper.Close(ctx), r.state.finish(func(c *schema.Capture) {
			r.describe(c)
			c.StoppedNS, c.StopReason, c.ExitStatus = &stoppedNS, end.reason, end.status
		}))
	})
	both.Wait()
	if err := errors.Join(stateErr, powerErr); err != nil {
		r.log.Warnf("finishing the files in %s: %v", r.opts.Scraper.Dir, err)
	}
	r.printSummary()
}
