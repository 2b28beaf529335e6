// Package sidecar is the life of one srt-capture run: it starts the recording,
// runs the user's command beside it, and makes the files final in time.
//
// No failure of the recording may keep the command from running or change its
// exit status, so every wait on the disk or the network here has a bound.
package sidecar

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"srtscope/internal/child"
	"srtscope/internal/cli"
	"srtscope/internal/warn"
	"srtscope/schema"
	"srtscope/scraper"
)

const (
	// MinInterval is the floor of the scrape interval: rendering metrics runs on the server's event loop.
	MinInterval = 500 * time.Millisecond

	setupPatience      = 8 * time.Second
	firstRoundPatience = 3 * time.Second

	// After a signal these three add up to under the 10 s that we promise.
	commandGrace       = 4 * time.Second
	hurriedLastScrapes = 2 * time.Second
	hurriedFiles       = 3500 * time.Millisecond

	leisurelyFiles = 15 * time.Second
)

// Options configures a run.
type Options struct {
	Plan      schema.Plan
	PlanErr   error // why Plan is incomplete, if it is
	Shard     Shard
	WaitReady time.Duration
	Scraper   scraper.Options // Run sets Segment, Observe and Warnf
	Duration  time.Duration   // 0 for no limit
	// Command has no Args if there is nothing to run. Its Env, Stderr and Signals are also the sidecar's.
	Command child.Command
	Logger  *slog.Logger
}

// ending is how a run ends.
type ending struct {
	reason  string
	hurried bool // SLURM's SIGKILL is on its way
	status  *int // the command's, if it has ended
}

// Run records until the run ends. Its error carries the exit code.
func Run(opts Options) error {
	log := warn.New(opts.Logger)
	if opts.Scraper.Interval < MinInterval {
		log.Warnf("--interval %s is below the floor: using %s", opts.Scraper.Interval, MinInterval)
		opts.Scraper.Interval = MinInterval
	}
	warnOfPlan(opts, log)
	if opts.WaitReady > 0 {
		if err := waitReady(opts); err != nil {
			return err
		}
	}

	rec, err := within(setupPatience, func() (*recording, error) { return startRecording(opts, log) })
	if err != nil {
		return runUnrecorded(opts, fmt.Errorf("cannot record in %s: %w", opts.Scraper.Dir, err))
	}
	var expired <-chan time.Time
	if opts.Duration > 0 {
		expired = time.After(opts.Duration)
	}
	if len(opts.Command.Args) == 0 {
		signal := await(opts.Command.Signals, nil, expired)
		rec.finish(endingBy(signal))
		return nil
	}
	return runRecorded(opts, rec, expired)
}

const noPlan = "THE PLAN COULD NOT BE MADE"

func warnOfPlan(opts Options, log *warn.Log) {
	if opts.PlanErr != nil {
		log.Warnf("%s, and the command runs with %d targets: %v", noPlan, len(opts.Plan.Targets), opts.PlanErr)
	}
	for _, warning := range opts.Plan.Warnings {
		log.Warnf("%s", warning)
	}
	if opts.getenv("AIPERF_SERVER_METRICS_URLS") != "" {
		log.Warnf("AIPERF_SERVER_METRICS_URLS makes AIPerf poll the servers too, which doubles that load: unset it to poll once")
	}
}

func runRecorded(opts Options, rec *recording, expired <-chan time.Time) error {
	if signal := await(opts.Command.Signals, rec.scraper.FirstRound(), time.After(firstRoundPatience)); signal != nil {
		rec.finish(endingBy(signal))
		return cli.Exitf(child.SignalStatus(signal), "%s before the command started", signal)
	}
	process, status, err := child.Start(opts.Command)
	if err != nil {
		rec.finish(ending{reason: "the command could not be started", status: &status})
		return cli.Exitf(status, "starting the command: %w", err)
	}

	end := ending{reason: "the command ended"}
	select {
	case <-process.Exited:
	case <-process.Interrupted:
	case <-expired:
		end.reason = "--duration passed"
		opts.Logger.Info("--duration has passed: the capture ends, and the command goes on")
	}
	if isClosed(process.Interrupted) {
		end = ending{reason: "signal", hurried: true}
		process.Gone(commandGrace)
	}
	if isClosed(process.Exited) {
		end.status = new(process.Wait())
	}
	rec.finish(end)
	return cli.Exit(process.Wait())
}

// runUnrecorded runs the command although nothing can be recorded.
func runUnrecorded(opts Options, cause error) error {
	if len(opts.Command.Args) == 0 {
		return cause
	}
	complain := func() { opts.Logger.Error(nothingCaptured + ": " + cause.Error()) }
	complain()
	process, status, err := child.Start(opts.Command)
	if err != nil {
		return cli.Exitf(status, "starting the command: %w", err)
	}
	defer complain() // the first is far up in the job's log by now
	return cli.Exit(process.Wait())
}

// await waits for done or timeout and returns nil, or returns a signal to end.
func await(signals <-chan os.Signal, done <-chan struct{}, timeout <-chan time.Time) os.Signal {
	for {
		select {
		case <-done:
			return nil
		case <-timeout:
			return nil
		case signal := <-signals:
			if child.Ends(signal) {
				return signal
			}
		}
	}
}

func endingBy(signal os.Signal) ending {
	if signal == nil {
		return ending{reason: "--duration passed"}
	}
	return ending{reason: "signal", hurried: true}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

var errStalled = errors.New("the disk has stalled")

// within runs work that touches the disk, and leaves it behind if it takes
// longer than patience: a system call on a stalled disk cannot be cancelled.
func within[T any](patience time.Duration, work func() (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := work()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-time.After(patience):
		return result, errStalled
	}
}

// getenv looks a variable up in the sidecar's environment.
func (o Options) getenv(name string) string {
	value := ""
	for _, pair := range o.Command.Env {
		if v, ok := strings.CutPrefix(pair, name+"="); ok {
			value = v
		}
	}
	return value
}
