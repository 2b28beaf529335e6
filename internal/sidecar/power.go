package sidecar

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"srtscope/dcgm"
	"srtscope/dcgm/audit"
	"srtscope/internal/buildinfo"
	"srtscope/internal/powerwindow"
	"srtscope/internal/warn"
	"srtscope/internal/window"
	"srtscope/schema"
	"srtscope/scraper"
)

// power is a run's part in the power package, which may be none.
type power struct {
	collector  *dcgm.Collector // nil if this run collects no power
	sidecarID  string
	logDir     string
	windowDir  string
	hasCommand bool
	// ownsWindows is false if the windows are in a package that someone else finalizes.
	ownsWindows bool
}

// startPower prepares power/. Only a failure of required power is an error.
func startPower(opts Options, commandStarted bool, log *warn.Log) (power, error) {
	p := power{sidecarID: opts.id, logDir: opts.Scraper.Dir, hasCommand: opts.hasCommand()}
	if opts.getenv(schema.WindowDirVariable) != "" {
		return p, nil
	}

	p.windowDir = windowDir(opts)
	err := p.start(opts, commandStarted, log)
	switch {
	case err == nil:
	case opts.Power.Required:
		_, finishErr := p.finish(failedSetUp)
		return power{}, errors.Join(fmt.Errorf("--require-power: %w", err), finishErr)
	case opts.Power.On || !errors.Is(err, dcgm.ErrTaken):
		log.Warnf("this run collects no power: %v", err)
	}
	return p, nil
}

func (p *power) start(opts Options, commandStarted bool, log *warn.Log) error {
	logDir := absoluteLogDir(opts)

	// A command's windows would spoil an earlier package, even without --power.
	// Windows without a package are earlier ones too, unless the command has started: then they may be its own.
	if (opts.Power.On && !commandStarted) || (opts.hasCommand() && dcgm.HasPackage(logDir)) {
		movedTo, err := dcgm.ClearWay(logDir)
		if err != nil {
			return err
		}
		if movedTo != "" {
			opts.Logger.Info("an earlier power package was renamed", "to", movedTo)
			keepResults(movedTo, logDir, log)
		}
	} else if opts.hasCommand() && !commandStarted { // earlier windows stay in place, where the command may write over them
		keepResults(filepath.Dir(p.windowDir), logDir, log)
	}

	if opts.Power.On {
		collector, err := dcgm.Start(collectorOptions(opts, logDir, log))
		if err != nil {
			return err
		}
		p.collector = collector
	}

	if !opts.hasCommand() {
		return nil
	}
	p.ownsWindows = true
	return os.MkdirAll(p.windowDir, 0o777)
}

func keepResults(packageDir, logDir string, log *warn.Log) {
	if err := powerwindow.KeepResults(packageDir, logDir); err != nil {
		log.Warnf("a window of the earlier attempt may lose its result: %v", err)
	}
}

func collectorOptions(opts Options, logDir string, log *warn.Log) dcgm.Options {
	return dcgm.Options{
		LogDir:    logDir,
		Plan:      opts.Plan,
		Port:      opts.Power.portFor(opts.Plan),
		Timeout:   opts.Scraper.PowerTimeout,
		Wait:      opts.Power.Wait,
		Required:  opts.Power.Required,
		Program:   buildinfo.Program("srt-capture"),
		JobID:     opts.getenv("SLURM_JOB_ID"),
		WallClock: opts.Scraper.WallClock,
		Warn:      log.Keyed,
		Sidecar:   opts.id,

		GPUsChanged: opts.gpusChanged,
	}
}

func (p power) observe(node int, s scraper.Scrape) {
	p.collector.Observe(dcgm.Answer{
		Node:      node,
		Tick:      s.Tick,
		ArrivedNS: s.TimestampNS,
		Duration:  s.Duration,
		Body:      s.Body,
		Err:       s.Err,
	})
}

// finish returns the audit of the package, or nil if this run has none.
func (p power) finish(end ending) (report *audit.Report, err error) {
	why := "the run ended before the client did: " + end.reason
	if p.hasCommand && end.clientDead {
		err = window.Interrupt(p.logDir, why, p.endedWithCommand)
	}
	if !p.ownsWindows && p.collector == nil {
		return nil, err
	}

	// No window may come or end between the audit and the final manifest.
	unlock := powerwindow.Lock(p.logDir)
	defer unlock()

	if p.ownsWindows && end.clientDead {
		err = errors.Join(err, powerwindow.Interrupt(p.windowDir, why, p.endedWithCommand))
	}
	if p.collector == nil {
		return nil, err
	}

	clientAlive := end.interrupted && !end.clientDead
	report, finishErr := p.collector.Finish(dcgm.Ending{Interrupted: end.interrupted, ClientAlive: clientAlive})
	if finishErr != nil {
		report = nil
	}
	return report, errors.Join(err, finishErr)
}

// powerVerdict is what the end of a run says of its power.
type powerVerdict struct {
	audit   *audit.Report
	windows int // that `window` recorded during the run
}

// finishAndCount is finish, with the number of windows that were recorded since a time.
func (p power) finishAndCount(end ending, sinceNS int64) (powerVerdict, error) {
	report, err := p.finish(end)
	verdict := powerVerdict{audit: report}
	if report == nil {
		return verdict, err
	}

	records, _, _ := window.ReadRecords(p.logDir) // srt-process names those that cannot be read
	var windows []*window.Window
	for _, record := range records {
		w := record.Window(p.logDir)
		wasKept := record.Command == nil && w.Exact() && w.EndNS < sinceNS // from an earlier attempt
		if record.RecordedNS >= sinceNS && !wasKept {
			windows = append(windows, w)
		}
	}
	verdict.windows = len(windows) - len(window.SecondSightings(windows))
	return verdict, err
}
