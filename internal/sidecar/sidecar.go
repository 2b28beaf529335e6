// Package sidecar is the life of one srt-capture run: it starts the recording,
// runs the user's command beside it, and makes the files final in time. It logs
// as it goes, and leaves the closing summary and the exit code to its caller.
//
// No failure of the recording may keep the command from running or change its
// exit status, so every wait on the disk or the network here has a bound.
package sidecar

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"srtscope/internal/child"
	"srtscope/internal/reason"
	"srtscope/internal/warn"
	"srtscope/schema"
	"srtscope/scraper"
)

// minInterval is the floor of the scrape interval: rendering metrics runs on the server's event loop.
const minInterval = 500 * time.Millisecond

// Headlines that the log and the closing summary share.
const (
	NoPlan          = "THE PLAN COULD NOT BE MADE"
	NoKey           = "THE SERVERS ARE ASKED WITHOUT A KEY"
	NothingCaptured = "NOTHING WAS CAPTURED"
	ShardsMissing   = "SHARDS ARE MISSING"
)

// Options configures a run.
type Options struct {
	Plan       schema.Plan
	PlanErr    error // why Plan is incomplete, if it is
	KeyErr     error // why there is no Scraper.APIKey, although one was asked for
	Tags       map[string]string
	TagErrs    []error // why some were left out
	Power      Power
	Shard      Shard         // with a command, it must be shard 0, and leads the others
	ShardsWait time.Duration // how long a run that leads waits for the other shards to start
	Attached   bool          // the log directory is that of a job which knows nothing of this run
	WaitReady  time.Duration
	Scraper    scraper.Options // Run sets Segment, Observe and Warnf
	Duration   time.Duration   // 0 for no limit
	// Command has no Args if there is nothing to run. Its Env and Signals are also the sidecar's.
	Command child.Command
	Logger  *slog.Logger
	// Finished is called when the files are final, which may be long before the command ends.
	Finished func(Summary)

	id          string // tells the windows of its command from those of other sidecars
	gpusChanged func() // has capture.json written again
}

func (o Options) hasCommand() bool { return len(o.Command.Args) > 0 }

func (o Options) leadsShards() bool { return o.hasCommand() && o.Shard.Count > 1 }

// restartCount is how often SLURM has requeued the job.
func (o Options) restartCount() int {
	count, _ := strconv.Atoi(o.getenv("SLURM_RESTART_COUNT")) // it is not set before the first requeue
	return count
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

// Run records until the run ends, and returns the exit status of the command, if there is one.
func Run(opts Options) (status int, err error) {
	opts.id = rand.Text()
	log := warn.New(opts.Logger)
	if err := prepare(&opts, log); err != nil {
		return 0, err
	}

	s := &supervisor{opts: opts, recording: startRecording(opts, log)}
	if err := s.recording.awaitSetUp(setupPatience); err != nil {
		return s.runUnrecorded(err)
	}

	status, err = s.run()
	if opts.leadsShards() {
		s.awaitShardsEnd()
	}
	return status, err
}

// prepare settles the options, and waits for the server if it is asked to.
func prepare(opts *Options, log *warn.Log) error {
	if opts.Scraper.Interval < minInterval {
		log.Warnf("--interval %s is below the floor: using %s", opts.Scraper.Interval, minInterval)
		opts.Scraper.Interval = minInterval
	}

	settlePower(opts, log)
	warnOfPlan(*opts, log)
	logMapping(*opts)
	if opts.Power.Required && (opts.PlanErr != nil || len(opts.Plan.GPUs) == 0) {
		return fmt.Errorf("%w: %w", ErrNoGPUs, cmp.Or(opts.PlanErr, errors.New(gpusHint)))
	}

	if opts.WaitReady > 0 {
		return waitReady(*opts)
	}
	return nil
}

func warnOfPlan(opts Options, log *warn.Log) {
	if opts.PlanErr != nil && !opts.Power.Required { // with required power, the command does not run
		log.Warnf("%s, and the command runs with %s: %v", NoPlan, reason.HowMany(len(opts.Plan.Targets), "target"), opts.PlanErr)
	}
	if opts.KeyErr != nil {
		log.Warnf("%s: %v", NoKey, opts.KeyErr)
	}
	for _, err := range opts.TagErrs {
		log.Warnf("%v; it is left out, and `srt-process --tag` can add it afterwards", err)
	}
	for _, warning := range opts.Plan.Warnings {
		log.Warnf("%s", warning)
	}
	if opts.getenv("AIPERF_SERVER_METRICS_URLS") != "" {
		log.Warnf("AIPERF_SERVER_METRICS_URLS makes AIPerf poll the servers too, which doubles that load: unset it to poll once")
	}
}

// logMapping names the first few hosts on which the job's indexes are not the node's. capture.json has them all.
func logMapping(opts Options) {
	const maxLines = 8
	lines := 0
	for _, held := range opts.Plan.JobGPUs {
		if !held.CountFromZero() && lines < maxLines {
			opts.Logger.Info("the job's GPUs have other indexes on their node", "host", held.Host, "gpus", held.Indexes, "by", held.Source)
			lines++
		}
	}
}
