package status

import (
	"slices"
	"time"

	"srtscope/internal/procid"
	"srtscope/schema"
)

// shardsStartWithin is how soon after each other the shards of one attempt start.
const shardsStartWithin = time.Minute

// attempt is the sidecars that ran together last.
type attempt struct {
	sidecars []*sidecar // the latest first
	startNS  int64
	// sinceNS is when what earlier attempts left behind ends; 0 if there were none.
	sinceNS int64
}

func (l *look) latestAttempt() attempt {
	var a attempt
	for _, s := range slices.Backward(l.sidecars) {
		if len(a.sidecars) == 0 || a.includes(s) {
			a.sidecars = append(a.sidecars, s)
			a.startNS = s.earliestNS()
		}
	}

	if len(a.sidecars) < len(l.sidecars) {
		a.sinceNS = a.startNS
	}
	return a
}

// includes takes a sidecar that started before all that the attempt has so far.
func (a attempt) includes(s *sidecar) bool {
	endNS := s.newestNS
	if s.StoppedNS != nil {
		endNS = *s.StoppedNS
	}
	overlaps := endNS > a.startNS

	switch {
	case s.process == procid.Alive:
		return true
	case s.replaced:
		return overlaps && s.state == schema.CaptureRunning
	}
	return overlaps || slices.ContainsFunc(a.sidecars, s.isShardBeside)
}

func (s *sidecar) isShardBeside(later *sidecar) bool {
	return s.shardCount == later.shardCount && s.shardIndex != later.shardIndex && s.JobID == later.JobID &&
		between(s.StartedNS, later.StartedNS) < shardsStartWithin && slices.Equal(s.Plan.Targets, later.Plan.Targets)
}

func (a attempt) state() string {
	for _, state := range []string{schema.CaptureDead, schema.CaptureRunning} {
		if slices.ContainsFunc(a.sidecars, func(s *sidecar) bool { return s.state == state }) {
			return state
		}
	}
	return schema.CaptureFinished
}

// pollerOf returns nil for a target that none of the sidecars polls. Of several, it prefers one that runs.
func (a attempt) pollerOf(key targetKey) (poller *sidecar) {
	for _, s := range a.sidecars {
		if s.share[key] && (poller == nil || s.state == schema.CaptureRunning) {
			poller = s
		}
	}
	return poller
}

func (l *look) addSidecars(status *schema.Status, a attempt) {
	var newestNS int64
	for _, s := range slices.Backward(a.sidecars) {
		entry := schema.SidecarStatus{Host: s.Host, Shard: s.Shard, State: s.state, Reason: s.reason}
		if !s.standsIn() {
			entry.File = s.file.Name()
		}
		status.Sidecars = append(status.Sidecars, entry)

		newestNS = max(newestNS, s.newestNS)
		l.warnOfSilence(s)
	}
	status.LastRecordAgeS = l.ageS(newestNS)
}

// warnOfSilence tells of a sidecar that lives, or lived, and records nothing.
func (l *look) warnOfSilence(s *sidecar) {
	quiet := between(max(s.newestNS, s.earliestNS()), l.endNS(s))
	if quiet > s.ownSilence && len(s.share) > 0 && !s.standsIn() {
		l.warnf("the sidecar of %s recorded nothing in its last %s: look for a full or stalled disk in its log", s.file.Name(), shown(quiet))
	}
}
