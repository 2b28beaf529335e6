package processor

import (
	"time"

	"srtscope/internal/cli"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/sources"
)

// Input names a log directory and says how to read it.
type Input struct {
	Dir      string
	PowerDir string         // by default power/ in Dir, and those of earlier attempts; a relative one is tried in Dir first
	Results  []string       // globs of results that have no window
	Zone     *time.Location // of times without one; by default the capture's, else the local one

	PowerLogs PowerLogs // their readings take the place of the power package's

	Goodput GoodputLimits // with none, goodput is the client's own figure

	// Tags say what was run. Each takes the place of the capture's tag with its key.
	Tags map[string]string
	// DefaultName is the run's name unless a tag or its plan gives one. By default it comes from Dir.
	DefaultName string

	KeepOtherRuns bool // Process does not replace the output of another run

	MaxSeries int // 0 for 5 million
	MaxLine   int // bytes; 0 for 160 MiB
	// Warn gets the warnings of Power and Export, whose results have no place for them,
	// and those of Process about the tables that it replaces. It may be nil.
	Warn     func(message string)
	Progress func(done, total int64) // bytes; may be nil
}

// CheckOutput refuses a path that leads, by any name or link, to a file that is read for the
// input or was made of it, or to a place where a new file would be read as part of it.
func (in Input) CheckOutput(path string) error { return in.sources().CheckOutput(path) }

func (in Input) sources() sources.Input {
	return sources.Input{Dir: in.Dir, PowerDir: in.PowerDir, Results: in.Results, PowerLogs: in.PowerLogs.Files}
}

// origin is taken before anything is read, so that a file that grows meanwhile counts as changed.
func (in Input) origin(out string) *run.Origin {
	origin := in.sources().Origin(out)
	origin.PowerLogColumns = in.PowerLogs.Columns
	origin.GPUs = in.PowerLogs.GPUs
	if in.Zone != nil {
		origin.Timezone = in.Zone.String()
	}
	return origin
}

// inputOf reads a directory as an origin says, with the files that are still there.
func inputOf(dir string, origin *run.Origin) Input {
	remaining := sources.OfOrigin(dir, origin)
	in := Input{
		Dir:       dir,
		Results:   remaining.Results,
		PowerLogs: PowerLogs{Files: remaining.PowerLogs, Columns: origin.PowerLogColumns, GPUs: origin.GPUs},
	}

	var zone cli.Zone
	if origin.Timezone != "" && zone.Set(origin.Timezone) == nil {
		in.Zone = zone.Location
	}
	return in
}

func (in Input) warn(messages ...string) {
	if in.Warn == nil {
		return
	}
	for _, message := range messages {
		in.Warn(message)
	}
}

func (in Input) scanOptions() capture.Options {
	return capture.Options{MaxSeries: in.MaxSeries, Progress: in.Progress}
}
