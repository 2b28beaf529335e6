package status

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"srtscope/internal/procid"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// sidecar is one capture.json. A directory without any has one that stands for whatever wrote it.
type sidecar struct {
	schema.Capture
	file    schema.Segment // zero if it stands in
	process procid.State

	shardIndex, shardCount int
	share                  map[targetKey]bool // the targets that it polls

	// What judgeSidecars has found.
	interval      time.Duration
	silence       time.Duration // the longest that a target that is up gives no record
	ownSilence    time.Duration // the longest that it gives none, with every target hung
	newestNS      int64         // of its records; 0 if it has none
	replaced      bool          // later sidecars poll all its targets
	state, reason string
}

func (s *sidecar) standsIn() bool { return s.file.Number == 0 }

func (l *look) readSidecars(files []schema.Segment) error {
	for _, file := range files {
		if file.Stream != schema.StreamCapture {
			continue
		}

		path := filepath.Join(l.dir, file.Name())
		s, readErr := readSidecar(path)
		if err := schema.CheckVersion(path, s.Version, schema.CaptureVersion); err != nil {
			return err
		}
		if readErr != nil {
			l.warnf("%s is unreadable, so its sidecar and targets may be missing: %v", file.Name(), readErr)
			continue
		}
		s.file = file
		l.sidecars = append(l.sidecars, s)
	}

	slices.SortFunc(l.sidecars, func(a, b *sidecar) int {
		return cmp.Or(cmp.Compare(a.StartedNS, b.StartedNS), cmp.Compare(a.file.Number, b.file.Number))
	})
	if len(l.sidecars) > 0 {
		return nil
	}

	l.sidecars = []*sidecar{{}}
	hasRecords := slices.ContainsFunc(files, func(file schema.Segment) bool { return file.Stream != schema.StreamCapture })
	if !hasRecords && !l.hasPowerPackage() {
		return fmt.Errorf("%s has no capture: found no capture.json of ours, raw_prometheus.jsonl or power/samples.csv; "+
			"give the --log-dir of srt-capture run, once that has begun to record", l.dir)
	}
	return nil
}

// readSidecar returns what it could read, even with an error.
func readSidecar(path string) (s *sidecar, err error) {
	s = &sidecar{}
	if s.Capture, err = capture.ReadRun(path); err != nil {
		return s, err
	}
	if s.Version == 0 && s.StartedNS == 0 {
		return s, errors.New("it has neither schema_version nor started_ns")
	}

	if s.StoppedNS == nil {
		s.process = procid.Check(s.Process)
	}
	if s.process == procid.Gone { // it may have finished since the file was read
		s.Capture, err = capture.ReadRun(path)
	}
	s.takeShare()
	return s, err
}

// takeShare deals the targets out as the shards do.
func (s *sidecar) takeShare() {
	_, err := fmt.Sscanf(s.Shard, "%d/%d", &s.shardIndex, &s.shardCount)
	if err != nil || s.shardIndex < 0 || s.shardIndex >= s.shardCount {
		s.shardIndex = 0
		s.shardCount = 1
	}

	s.share = map[targetKey]bool{}
	for i, t := range s.Plan.Targets {
		if i%s.shardCount == s.shardIndex {
			s.share[s.keyOf(t.URL, t.Worker, t.Rank)] = true
		}
	}
}

// writerOf guesses which sidecar wrote a segment. Each begins with the number of its capture.json, and goes on to higher ones.
func (l *look) writerOf(file schema.Segment) *sidecar {
	var writer *sidecar
	for _, s := range l.sidecars {
		isNearer := writer == nil || s.file.Number > writer.file.Number
		if s.file.Number <= file.Number && isNearer {
			writer = s
		}
	}
	return cmp.Or(writer, l.sidecars[0])
}

// earliestNS is before all its records, even if the clock has gone back.
func (s *sidecar) earliestNS() int64 {
	ns := s.StartedNS
	for _, step := range s.ClockSteps {
		ns = min(ns, step.AfterNS-int64(time.Second)) // a step is noticed up to a second late
	}
	return ns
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
		if t.LastError != "" && s.keyOf(t.URL, t.Worker, t.Rank) == key {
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
