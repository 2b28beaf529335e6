package sidecar

import (
	"context"
	"errors"
	"time"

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
	clock   *clockWatch
}

func startRecording(opts Options, log *warn.Log) (*recording, error) {
	state, err := claimState(opts)
	if err != nil {
		return nil, err
	}
	targets := opts.Shard.of(opts.Plan.Targets)
	r := &recording{opts: opts, log: log, state: state, health: newHealth(targets, log)}

	opts.Scraper.Segment, opts.Scraper.Warnf, opts.Scraper.Observe = state.number, log.Warnf, r.health.observe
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

// describe fills in the parts of capture.json that change during the run.
func (r *recording) describe(c *schema.Capture) {
	counts, written := r.scraper.Counts()
	c.Targets, c.Usage, c.Warnings, c.Simulated = counts, ownUsage(written), r.log.All(), r.health.simulated.Load()
}

// finish scrapes once more, makes the files final and prints the summary.
func (r *recording) finish(end ending) {
	scrapes, files := r.opts.Scraper.Timeout, leisurelyFiles
	if end.hurried {
		scrapes, files = hurriedLastScrapes, hurriedFiles
	}
	r.scraper.Stop(scrapes)
	r.clock.stop()
	stoppedNS := r.opts.Scraper.WallClock()

	_, err := within(files, func() (struct{}, error) {
		// A stalled capture file must leave time for capture.json.
		ctx, cancel := context.WithTimeout(context.Background(), files/2)
		defer cancel()
		closeErr := r.scraper.Close(ctx)
		return struct{}{}, errors.Join(closeErr, r.state.finish(func(c *schema.Capture) {
			r.describe(c)
			c.StoppedNS, c.StopReason, c.ExitStatus = &stoppedNS, end.reason, end.status
		}))
	})
	if err != nil {
		r.log.Warnf("finishing the files in %s: %v", r.opts.Scraper.Dir, err)
	}
	r.printSummary()
}
