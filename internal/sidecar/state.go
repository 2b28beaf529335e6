package sidecar

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"srtscope/internal/atomicfile"
	"srtscope/internal/buildinfo"
	"srtscope/internal/procid"
	"srtscope/internal/warn"
	"srtscope/schema"
)

const (
	// refreshEvery bounds how stale the capture.json of a killed run is.
	refreshEvery = 30 * time.Second
	// lookEvery bounds how long a log directory that was removed stays without one.
	lookEvery = time.Second
)

// stateFile keeps a run's capture.json.
type stateFile struct {
	dir string

	// The refreshing goroutine owns these while it runs.
	number  int
	path    string
	capture schema.Capture
	content []byte // as last written

	changed, stop, stopped chan struct{}

	mu    sync.Mutex
	steps []schema.ClockStep
}

// claimState creates the run's capture.json.
func claimState(opts Options) (*stateFile, error) {
	s := &stateFile{
		dir:     opts.Scraper.Dir,
		capture: newCapture(opts),
		changed: make(chan struct{}, 1),
		stop:    make(chan struct{}),
		stopped: make(chan struct{}),
	}
	return s, s.claim(firstSegment(opts), segmentNumbers(s.dir), s.encode())
}

func segmentNumbers(dir string) map[int]bool {
	numbers := map[int]bool{}
	entries, _ := os.ReadDir(dir) // one that is missing has none
	for _, entry := range entries {
		if segment, ok := schema.ParseSegment(entry.Name()); ok {
			numbers[segment.Number] = true
		}
	}
	return numbers
}

// claim creates a capture.json under the first number, from first on, that is neither taken nor in use.
func (s *stateFile) claim(first int, taken map[int]bool, content []byte) error {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	for number := first; ; number++ {
		if taken[number] {
			continue
		}
		path := filepath.Join(s.dir, schema.Segment{Stream: schema.StreamCapture, Number: number}.Name())
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return err
		}

		_, err = f.Write(content)
		if err := errors.Join(err, f.Close()); err != nil {
			return errors.Join(err, os.Remove(path))
		}
		s.number = number
		s.path = path
		s.content = content
		return nil
	}
}

func newCapture(opts Options) schema.Capture {
	host, _ := os.Hostname() // empty is truthful
	_, offset := time.Now().Zone()
	return schema.Capture{
		Version:    schema.CaptureVersion,
		Program:    buildinfo.Program("srt-capture"),
		Host:       host,
		JobID:      opts.getenv("SLURM_JOB_ID"),
		UTCOffsetS: offset,
		Tags:       opts.Tags,
		Process:    procid.Self(),
		Plan:       opts.Plan,
		Shard:      opts.Shard.String(),
		IntervalS:  opts.Scraper.Interval.Seconds(),
		TimeoutS:   opts.Scraper.Timeout.Seconds(),
		StartedNS:  opts.Scraper.WallClock(),

		RestartCount: opts.restartCount(),
		LeadsShards:  opts.leadsShards(),
		Attached:     opts.Attached,
	}
}

// keepFresh rewrites the file now and then, until finish.
func (s *stateFile) keepFresh(describe func(*schema.Capture), log *warn.Log) {
	go func() {
		defer close(s.stopped)
		for s.awaitReasonToWrite() {
			if err := s.write(describe); err != nil {
				log.Keyed(s.path, "updating "+s.path+": "+err.Error())
			}
		}
	}()
}

// awaitReasonToWrite returns false once the run ends.
func (s *stateFile) awaitReasonToWrite() bool {
	stale := time.After(refreshEvery)
	for {
		select {
		case <-s.stop:
			return false
		case <-s.changed:
			return true
		case <-stale:
			return true
		case <-time.After(lookEvery):
			if _, err := os.Lstat(s.path); errors.Is(err, fs.ErrNotExist) {
				return true
			}
		}
	}
}

func (s *stateFile) addClockStep(step schema.ClockStep) {
	s.mu.Lock()
	s.steps = append(s.steps, step)
	s.mu.Unlock()
	s.refresh()
}

// refresh has the file written soon.
func (s *stateFile) refresh() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *stateFile) finish(describe func(*schema.Capture)) error {
	close(s.stop)
	<-s.stopped
	return s.write(describe)
}

func (s *stateFile) write(describe func(*schema.Capture)) error {
	describe(&s.capture)
	s.mu.Lock()
	s.capture.ClockSteps = slices.Clone(s.steps)
	s.mu.Unlock()

	content := s.encode()
	if !s.stillOurs() {
		return s.claim(s.number, nil, content)
	}
	err := atomicfile.Write(s.path, s.dir, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	if err == nil {
		s.content = content
	}
	return err
}

// stillOurs reports whether the file may be replaced. After the log directory was removed, another sidecar may have its name.
func (s *stateFile) stillOurs() bool {
	there, err := os.ReadFile(s.path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return bytes.Equal(there, s.content)
}

func (s *stateFile) encode() []byte {
	var content bytes.Buffer
	_ = atomicfile.EncodeJSON(&content, s.capture) // its numbers are measured, and so finite
	return content.Bytes()
}
