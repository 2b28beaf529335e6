package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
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
	// Warn gets the warnings of Power and Export, whose results have no place for them. It may be nil.
	Warn     func(message string)
	Progress func(done, total int64) // bytes; may be nil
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

// packagePlace is where a power package lies.
type packagePlace struct {
	dir        string
	resultsDir string // which its result paths are relative to
	logDir     string // which has windows/
	named      bool   // by the user, who then wants no other
}

func (in Input) locatePackage() (packagePlace, error) {
	switch {
	case in.PowerDir == "" && exists(in.Dir, schema.ManifestFile) && exists(in.Dir, schema.SamplesFile): // the package itself was named
		return packagePlace{in.Dir, filepath.Join(in.Dir, ".."), filepath.Join(in.Dir, ".."), true}, nil
	case in.PowerDir == "":
		return packagePlace{filepath.Join(in.Dir, schema.PowerDir), in.Dir, in.Dir, false}, nil
	case filepath.IsLocal(in.PowerDir) && exists(in.Dir, in.PowerDir):
		return packagePlace{filepath.Join(in.Dir, in.PowerDir), in.Dir, in.Dir, true}, nil
	case !exists(in.PowerDir):
		return packagePlace{}, fmt.Errorf("--power-dir %s does not exist, neither here nor in %s", in.PowerDir, in.Dir)
	}

	logDir, err := filepath.Abs(in.Dir)
	if err != nil {
		return packagePlace{}, err
	}
	powerDir, err := filepath.Abs(in.PowerDir)
	if err != nil {
		return packagePlace{}, err
	}

	if strings.HasPrefix(powerDir, logDir+string(filepath.Separator)) {
		return packagePlace{powerDir, logDir, in.Dir, true}, nil
	}
	return packagePlace{powerDir, filepath.Dir(powerDir), in.Dir, true}, nil
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
