package sidecar

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"srtscope/dcgm"
	"srtscope/internal/patient"
	"srtscope/internal/warn"
	"srtscope/schema"
	"srtscope/scraper"
)

// recording is everything that a run writes. One goroutine, own, starts every
// part and finishes every part that it started, however late its set-up returns.
type recording struct {
	opts Options
	log  *warn.Log

	// The parts. Others may read them once setUp is closed, if setUpErr is nil.
	state   *stateFile
	power   power
	health  *health
	scraper *scraper.Scraper
	garbage *garbageCollector
	clock   *clockWatch
	started time.Time
	earlier map[string]bool // for an attached run, the capture.json files that are not of its job's sidecar

	// overtaken is set when the command starts before the set-up has returned.
	overtaken atomic.Bool

	setUp    chan struct{}
	setUpErr error
	ending   chan ending
	finished chan Summary
}

// startRecording returns at once. finish must follow.
func startRecording(opts Options, log *warn.Log) *recording {
	r := &recording{
		opts:     opts,
		log:      log,
		setUp:    make(chan struct{}),
		ending:   make(chan ending, 1),
		finished: make(chan Summary, 1),
	}
	go r.own()
	return r
}

func (r *recording) own() {
	r.setUpErr = r.startParts()
	close(r.setUp)
	if r.setUpErr == nil {
		r.finished <- r.finishParts(<-r.ending)
	}
}

// awaitSetUp returns why nothing is being recorded, if that is so after patience.
func (r *recording) awaitSetUp(patience time.Duration) error {
	select {
	case <-r.setUp:
		return r.setUpErr
	case <-time.After(patience):
		return patient.ErrStalled
	}
}

// running reports whether the set-up has succeeded by now.
func (r *recording) running() bool { return isClosed(r.setUp) && r.setUpErr == nil }

// finish ends the recording. It returns nil if the set-up failed, or is still
// stalled: should that return while the program lives, its parts are finished at once.
func (r *recording) finish(end ending) *Summary {
	r.ending <- end
	if r.awaitSetUp(lateSetupPatience) != nil {
		return nil
	}
	return new(<-r.finished)
}

// startParts leaves nothing running if it fails.
func (r *recording) startParts() error {
	var err error
	r.state, err = claimState(r.opts)
	if err != nil {
		return err
	}
	if err := r.meetOthers(); err != nil {
		return errors.Join(err, os.Remove(r.state.path))
	}
	r.started = time.Now()

	powerOpts := r.opts
	powerOpts.gpusChanged = r.state.refresh
	leavePowerToTheJob(&powerOpts)
	r.power, err = startPower(powerOpts, r.overtaken.Load(), r.log)
	if err != nil {
		return errors.Join(err, os.Remove(r.state.path))
	}

	if err := r.startScraper(); err != nil {
		_, powerErr := r.power.finish(failedSetUp)
		return errors.Join(err, powerErr, os.Remove(r.state.path))
	}

	r.clock = watchClock(r.opts.Scraper.WallClock, r.noteClockStep)
	r.state.keepFresh(r.describe, r.log)
	r.opts.Logger.Info("capturing", "targets", len(r.health.targets), "interval", r.opts.Scraper.Interval, "dir", r.opts.Scraper.Dir)
	return nil
}

// startScraper polls this shard's servers, and after them in its list the GPU exporters.
func (r *recording) startScraper() error {
	targets := r.opts.Shard.of(r.opts.Plan.Targets)
	servers := len(targets)
	if r.power.collector != nil {
		targets = append(targets, r.power.collector.Targets()...)
	}
	r.health = newHealth(targets, r.log)

	opts := r.opts.Scraper
	opts.Segment = r.state.number
	opts.PowerInterval = dcgm.Interval
	opts.Warnf = r.log.Warnf
	opts.Observe = func(s scraper.Scrape) {
		r.health.observe(s)
		if s.Target >= servers {
			r.power.observe(s.Target-servers, s)
		}
	}

	r.garbage = holdGarbage()
	var err error
	r.scraper, err = scraper.Start(targets, opts)
	if err != nil {
		r.garbage.release()
		return err
	}
	r.garbage.collectBetweenTicks(opts.Interval)
	return nil
}

func (r *recording) noteClockStep(step schema.ClockStep) {
	r.log.Keyed("clock", "the wall clock stepped by "+time.Duration(step.StepS*1e9).String())
	r.state.addClockStep(step)
}

// describe fills in the parts of capture.json that change during the run.
func (r *recording) describe(c *schema.Capture) {
	counts, written := r.scraper.Counts()
	c.Targets = counts
	c.Usage = ownUsage(written)
	c.Warnings = r.log.All()
	c.Simulated = r.health.simulated.Load()
	if r.power.collector != nil {
		c.Plan.GPUs = r.power.collector.GPUs()
	}
}

// finishParts scrapes once more, and makes the files final.
func (r *recording) finishParts(end ending) Summary {
	r.scraper.Stop(end.scrapesPatience())
	r.garbage.stop()
	r.clock.stop()
	stoppedNS := r.opts.Scraper.WallClock()

	// Side by side, so that one stalled file does not cost the others.
	var (
		power    powerVerdict
		powerErr error
		auditing sync.WaitGroup
	)
	auditing.Go(func() {
		powerRows := int64(len(r.opts.Plan.GPUs)) * int64(time.Since(r.started)/dcgm.Interval)
		power, powerErr = patient.Do(end.auditPatience(powerRows), func() (powerVerdict, error) {
			return r.power.finishAndCount(end, r.started.UnixNano())
		})
	})
	if end.reason == jobHasSidecar { // it takes power/ as soon as capture.json is final
		auditing.Wait()
	}
	captureErr := r.finishCapture(end, stoppedNS)
	auditing.Wait()

	if err := errors.Join(captureErr, powerErr); err != nil {
		r.log.Warnf("finishing the files in %s: %v", r.opts.Scraper.Dir, err)
	}
	return r.summarize(power)
}

// finishCapture writes what is queued, in half of its time, and then the final capture.json.
func (r *recording) finishCapture(end ending, stoppedNS int64) error {
	patience := end.filesPatience()
	return patient.Run(patience, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), patience/2)
		defer cancel()
		scraperErr := r.scraper.Close(ctx)

		stateErr := r.state.finish(func(c *schema.Capture) {
			r.describe(c)
			c.StoppedNS = &stoppedNS
			c.StopReason = end.reason
			c.ExitStatus = end.status
		})
		return errors.Join(scraperErr, stateErr)
	})
}
