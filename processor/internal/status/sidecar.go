package status

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"srtscope/internal/procid"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/schema"
)

// sidecar is one capture.json. A directory without any has one that stands for whatever wrote it.
type sidecar struct {
	*attempts.Sidecar // its Number is 0 if it stands in
	process           procid.State

	// What judgeSidecars has found.
	interval      time.Duration
	silence       time.Duration // the longest that a target that is up gives no record
	ownSilence    time.Duration // the longest that it gives none, with every target hung
	newestNS      int64         // of its records; 0 if it has none
	state, reason string

	rows map[targetKey]*target // of the status, for the targets of its plan
}

func newSidecar(run schema.Capture, number int, process procid.State) *sidecar {
	return &sidecar{Sidecar: attempts.NewSidecar(run, number), process: process, rows: map[targetKey]*target{}}
}

func (s *sidecar) standsIn() bool { return s.Number == 0 }

func (l *look) readSidecars(files []schema.Segment) error {
	for _, file := range files {
		if file.Stream != schema.StreamCapture {
			continue
		}

		path := filepath.Join(l.dir, file.Name())
		s, readErr := readSidecar(path, file.Number)
		if err := schema.CheckVersion(path, s.Version, schema.CaptureVersion); err != nil {
			return err
		}
		if readErr != nil {
			l.warnf("%s is unreadable, so its sidecar and targets may be missing: %v", file.Name(), readErr)
			continue
		}
		l.sidecars = append(l.sidecars, s)
	}

	slices.SortFunc(l.sidecars, func(a, b *sidecar) int { return attempts.CompareStarts(a.Sidecar, b.Sidecar) })
	if len(l.sidecars) > 0 {
		return nil
	}

	l.sidecars = []*sidecar{newSidecar(schema.Capture{}, 0, procid.Unknown)}
	hasRecords := slices.ContainsFunc(files, func(file schema.Segment) bool { return file.Stream != schema.StreamCapture })
	if !hasRecords && !l.hasPowerPackage() {
		return fmt.Errorf("%s has no capture: found no capture.json of ours, raw_prometheus.jsonl or power/samples.csv; "+
			"give the --log-dir of srt-capture run, once that has begun to record", l.dir)
	}
	return nil
}

// readSidecar returns what it could read, even with an error.
func readSidecar(path string, number int) (*sidecar, error) {
	run, err := capture.ReadRun(path)
	if err == nil && run.Version == 0 && run.StartedNS == 0 {
		err = errors.New("it has neither schema_version nor started_ns")
	}

	process := procid.Unknown
	if err == nil && run.StoppedNS == nil {
		process = procid.Check(run.Process)
	}
	if process == procid.Gone { // it may have finished since the file was read
		run, err = capture.ReadRun(path)
	}
	return newSidecar(run, number, process), err
}

// latestSidecar follows readSidecars, which leaves at least one.
func (l *look) latestSidecar() *sidecar { return l.sidecars[len(l.sidecars)-1] }

// writers returns the sidecars as the package attempts takes them, in their order.
func (l *look) writers() (writers attempts.Writers) {
	for _, s := range l.sidecars {
		writers = append(writers, s.Sidecar)
	}
	return writers
}

func (l *look) writerOf(file schema.Segment) *sidecar {
	writers := l.writers()
	return l.sidecars[slices.Index(writers, writers.OfSegment(file.Number))]
}

// steppedBetween reports whether it saw the clock step between two times.
func (s *sidecar) steppedBetween(fromNS, toNS int64) bool {
	return slices.ContainsFunc(s.ClockSteps, func(step schema.ClockStep) bool {
		// Across a long step back the times are out of order, which shows by itself.
		if step.StepS < -s.silence.Seconds() {
			return false
		}

		// Only times on either side of a step are further apart than it, and enclose a moment between the two readings.
		stepNS := int64(step.StepS * 1e9)
		return toNS-fromNS > stepNS && fromNS+stepNS < step.AfterNS && toNS-stepNS > step.BeforeNS
	})
}

// lastError is the one that its capture.json has of a target, or "".
func (s *sidecar) lastError(key targetKey) string {
	for _, t := range s.Targets {
		if t.LastError != "" && s.KeyOf(t.URL, t.Worker, t.Rank) == key {
			return t.LastError
		}
	}
	return ""
}

// rewrittenNS is about when its capture.json was last written. That follows from the ticks that it
// counts, and so does not change when the file is copied.
func (s *sidecar) rewrittenNS() int64 {
	var ticks int64
	for _, t := range s.Targets {
		if t.Role != schema.RoleGPU {
			ticks = max(ticks, t.Stored+t.Failed+t.Skipped+t.Dropped-1)
		}
	}
	return s.StartedNS + ticks*int64(s.interval)
}
