// Package sidecar is the life of one srt-capture run: it starts the recording,
// runs the user's command beside it, and makes the files final in time.
//
// No failure of the recording may keep the command from running or change its
// exit status, so every wait on the disk or the network here has a bound.
package sidecar

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"srtscope/internal/child"
	"srtscope/internal/cli"
	"srtscope/internal/patient"
	"srtscope/internal/warn"
	"srtscope/schema"
	"srtscope/scraper"
)

const (
	// MinInterval is the floor of the scrape interval: rendering metrics runs on the server's event loop.
	MinInterval = 500 * time.Millisecond

	setupPatience      = 8 * time.Second
	firstRoundPatience = 3 * time.Second

	// After a signal, the command, the last scrapes and the files share the 10 s
	// that we promise. Without a command they have most of SLURM's 30 s.
	afterSignal, afterSignalAlone = 9500 * time.Millisecond, 25 * time.Second
	commandGrace                  = 4 * time.Second
	hurriedLastScrapes            = 2 * time.Second

	lastScrapes   = 5 * time.Second
	filesPatience = 15 * time.Second
	auditPerRow   = 10 * time.Microsecond // several times what it takes
)

// Options configures a run.
type Options struct {
	Plan      schema.Plan
	PlanErr   error // why Plan is incomplete, if it is
	Power     Power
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
	reason   string
	deadline time.Time // for the files, if SLURM's SIGKILL is on its way
	status   *int      // the command's, if it has ended

	interrupted bool // a signal cut the command short
	clientDead  bool // nothing of the command is left
}

// Run records until the run ends. Its error carries the exit code.
func Run(opts Options) error {
	log := warn.New(opts.Logger)
	if opts.Scraper.Interval < MinInterval {
		log.Warnf("--interval %s is below the floor: using %s", opts.Scraper.Interval, MinInterval)
		opts.Scraper.Interval = MinInterval
	}
	warnOfPlan(opts, log)
	settlePower(&opts, log)
	if opts.Power.Required && (opts.PlanErr != nil || len(opts.Plan.GPUs) == 0) {
		return cli.Usagef("--require-power needs a plan with GPUs: %w", cmp.Or(opts.PlanErr, errors.New(gpusHint)))
	}
	if opts.WaitReady > 0 {
		if err := waitReady(opts); err != nil {
			return err
		}
	}

	rec, err := patient.Do(setupPatience, func() (*recording, error) { return startRecording(opts, log) })
	if err != nil {
		return runUnrecorded(opts, fmt.Errorf("cannot record in %s: %w", opts.Scraper.Dir, err))
	}
	var expired <-chan time.Time
	if opts.Duration > 0 {
		expired = time.After(opts.Duration)
	}
	runs := len(opts.Command.Args) > 0
	ready, signal := rec.awaitStart()
	switch {
	case signal != nil && runs:
		rec.finish(ending{reason: "signal", deadline: time.Now().Add(afterSignal), interrupted: true, clientDead: true})
		return cli.Exitf(child.SignalStatus(signal), "%s before the command started", signal)
	case signal == nil && !ready:
		rec.finish(ending{reason: "not every GPU answered", clientDead: true})
		return cli.Exitf(cli.Invalid, "--require-power: not every GPU answered within --power-wait %s, so nothing was run", opts.Power.Wait)
	case runs:
		return runRecorded(opts, rec, expired)
	case signal == nil:
		signal = await(opts.Command.Signals, nil, expired)
	}
	end := ending{reason: "--duration passed"}
	if signal != nil {
		end = ending{reason: "signal", deadline: time.Now().Add(afterSignalAlone)}
	}
	rec.finish(end)
	return rec.verdict()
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
	opts.Command.Env = append(slices.Clip(opts.Command.Env), rec.power.environment(opts.Plan)...)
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
	// SLURM signals every process of a step, and the command may end before our own signal is seen.
	signalled := isClosed(process.Exited) && process.Wait() != 0 && await(opts.Command.Signals, process.Interrupted, time.After(100*time.Millisecond)) != nil
	if signalled || isClosed(process.Interrupted) {
		end = ending{reason: "signal", deadline: time.Now().Add(afterSignal), interrupted: true}
		end.clientDead = process.Gone(commandGrace)
	} else {
		end.clientDead = process.Gone(0)
	}
	if isClosed(process.Exited) {
		end.status = new(process.Wait())
	}
	rec.finish(end)
	return cmp.Or(cli.Exit(process.Wait()), rec.verdict())
}

// runUnrecorded runs the command although nothing can be recorded.
func runUnrecorded(opts Options, cause error) error {
	if len(opts.Command.Args) == 0 || opts.Power.Required {
		return cause
	}
	// A client that writes windows may rely on the variable, whether or not it can write there.
	if opts.getenv(schema.WindowDirVariable) == "" {
		opts.Command.Env = append(slices.Clip(opts.Command.Env), power{windowDir: windowDir(opts)}.environment(opts.Plan)...)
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
