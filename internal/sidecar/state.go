package sidecar

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"srtscope/internal/atomicfile"
	"srtscope/internal/buildinfo"
	"srtscope/internal/warn"
	"srtscope/schema"
)

// refreshEvery bounds how stale the capture.json of a killed run is.
const refreshEvery = 30 * time.Second

// stateFile keeps a run's capture.json.
type stateFile struct {
	number  int
	path    string
	capture schema.Capture // owned by the refreshing goroutine while it runs

	changed, stop, stopped chan struct{}

	mu    sync.Mutex
	steps []schema.ClockStep
}

// claimState takes the first segment number that no file has, by creating its capture.json.
func claimState(opts Options) (*stateFile, error) {
	dir := opts.Scraper.Dir
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	taken := map[int]bool{}
	for _, entry := range entries {
		if segment, ok := schema.ParseSegment(entry.Name()); ok {
			taken[segment.Number] = true
		}
	}
	s := &stateFile{
		capture: newCapture(opts),
		changed: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	for s.number = 1; ; s.number++ {
		if taken[s.number] {
			continue
		}
		s.path = filepath.Join(dir, schema.Segment{Stream: schema.StreamCapture, Number: s.number}.Name())
		f, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := errors.Join(atomicfile.EncodeJSON(f, s.capture), f.Close()); err != nil {
			return nil, errors.Join(err, os.Remove(s.path))
		}
		return s, nil
	}
}

func newCapture(opts Options) schema.Capture {
	host, _ := os.Hostname() // empty is truthful
	_, offset := time.Now().Zone()
	return schema.Capture{
		Version: schema.CaptureVersion, Program: buildinfo.Program("srt-capture"),
		Host: host, JobID: opts.getenv("SLURM_JOB_ID"), UTCOffsetS: offset,
		Plan: opts.Plan, Shard: opts.Shard.String(), IntervalS: opts.Scraper.Interval.Seconds(), StartedNS: opts.Scraper.WallClock(),
	}
}

// keepFresh rewrites the file now and then, until finish.
func (s *stateFile) keepFresh(describe func(*schema.Capture), log *warn.Log) {
	go func() {
		defer close(s.stopped)
		for {
			select {
			case <-s.stop:
				return
			case <-s.changed:
			case <-time.After(refreshEvery):
			}
			if err := s.write(describe); err != nil {
				log.Keyed(s.path, "updating "+s.path+": "+err.Error())
			}
		}
	}()
}

func (s *stateFile) addClockStep(step schema.ClockStep) {
	s.mu.Lock()
	s.steps = append(s.steps, step)
	s.mu.Unlock()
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
	return atomicfile.WriteJSON(s.path, filepath.Dir(s.path), s.capture)
}
