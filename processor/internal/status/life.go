package status

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"srtscope/internal/procid"
	"srtscope/schema"
)

// judgeSidecars gives each its state. It goes by whose targets a record names, since a sidecar may
// move on to segments of any number.
func (l *look) judgeSidecars() {
	polledLater := map[targetKey]bool{}
	powerTaken := false
	for _, s := range slices.Backward(l.sidecars) {
		l.findNewest(s, polledLater)
		if !powerTaken && l.mayCollectPower(s) {
			powerTaken = true
			s.newestNS = max(s.newestNS, l.power.newestNS)
		}
		if s.StoppedNS != nil { // what came later is another's
			s.newestNS = min(s.newestNS, *s.StoppedNS)
		}
		s.state, s.reason = l.stateOf(s)
		maps.Copy(polledLater, s.Share)
	}
}

// findNewest takes the time of a sidecar's last record, and how long it may be until the next.
func (l *look) findNewest(s *sidecar, polledLater map[targetKey]bool) {
	var foreignNS int64
	var seenInterval time.Duration
	timeout := usualTimeout
	isAlone := len(l.sidecars) == 1

	for _, seg := range l.segments {
		inOwnSegment := seg.Number == s.Number
		if seg.problem != nil && seg.newestNS == 0 && seg.writer == s {
			s.newestNS = max(s.newestNS, seg.modifiedNS)
		}

		for _, h := range seg.histories {
			isOwn := isAlone || (s.Share[h.key] && (inOwnSegment || !polledLater[h.key]))
			switch {
			case !isOwn:
				continue
			case h.Foreign:
				foreignNS = max(foreignNS, h.newestNS)
			default:
				s.newestNS = max(s.newestNS, h.newestNS)
			}
			seenInterval = max(seenInterval, h.interval())
			timeout = max(timeout, h.longestRequest)
		}
	}

	// srt-slurm's scraper may outlive a sidecar that ran beside it.
	s.newestNS = cmp.Or(s.newestNS, foreignNS)
	s.interval = cmp.Or(boundedDuration(s.IntervalS), seenInterval, usualInterval)
	s.silence = longestSilence(s.interval, timeout)
	s.ownSilence = s.silence + max(boundedDuration(s.TimeoutS)-timeout, 0)
}

func (l *look) mayCollectPower(s *sidecar) bool {
	m := l.power.manifest
	if s.standsIn() || m == nil {
		return s.ShardIndex == 0
	}
	isOfSrtSlurm := m.Own == nil
	return !isOfSrtSlurm && s.MayHaveStartedPackage(schema.Nanoseconds(m.StartedUnix))
}

func (l *look) stateOf(s *sidecar) (state, reason string) {
	switch {
	case s.StoppedNS != nil:
		return schema.CaptureFinished, cmp.Or(s.StopReason, "it has stopped")
	case s.process == procid.Alive:
		return schema.CaptureRunning, fmt.Sprintf("process %d is alive", s.Process.PID)
	case s.process == procid.Gone:
		return schema.CaptureDead, "its process is gone, and wrote no end"
	case s.standsIn() && l.power.endedAfter(s.newestNS-int64(s.silence)):
		return schema.CaptureFinished, "its power package is final"
	}

	quiet := between(l.lastSignNS(s), l.nowNS)
	rewrittenNS := s.rewrittenNS()
	recordsLag := !s.standsIn() && between(max(s.newestNS, s.StartedNS), rewrittenNS) > s.silence
	switch {
	case quiet <= s.ownSilence+l.delay:
		return schema.CaptureRunning, "its records are recent"
	case recordsLag && between(rewrittenNS, l.nowNS) <= rewriteEvery+s.silence+l.delay:
		return schema.CaptureRunning, "it still rewrites " + s.FileName()
	}
	return schema.CaptureDead, fmt.Sprintf("it has recorded nothing for %s, and wrote no end", shown(quiet))
}

// lastSignNS falls back on the times of the files if the records tell none that can be true.
func (l *look) lastSignNS(s *sidecar) int64 {
	ns := max(s.newestNS, l.settled(s.StartedNS))
	if ahead := between(l.nowNS, ns); ahead > s.silence {
		l.warnf("the capture's times lie ahead of this node's clock, so ages are unknown: synchronize the clocks")
	} else if ns != 0 {
		return ns
	}

	ns = max(modifiedNS(filepath.Join(l.dir, "capture.json")), modifiedNS(l.powerPath(schema.SamplesFile)))
	for _, seg := range l.segments {
		ns = max(ns, seg.modifiedNS)
	}
	return ns
}

// presentNS is the time as of which a sidecar's targets are judged.
func (l *look) presentNS(s *sidecar) int64 {
	switch {
	case s.process == procid.Alive: // it has our clock, so a later time is a wrong one
		return l.nowNS
	case s.state == schema.CaptureRunning:
		return max(s.newestNS, l.nowNS-int64(l.delayFor(s)))
	case s.newestNS == 0 && s.StoppedNS != nil:
		return *s.StoppedNS
	}
	return max(s.newestNS, s.EarliestNS())
}

// endNS is when a sidecar stopped, and else its present.
func (l *look) endNS(s *sidecar) int64 {
	if s.StoppedNS != nil {
		return *s.StoppedNS
	}
	return l.presentNS(s)
}

// delayFor is 0 on the sidecar's own node, which sees what it writes at once.
func (l *look) delayFor(s *sidecar) time.Duration {
	if s.process == procid.Unknown {
		return l.delay
	}
	return 0
}
