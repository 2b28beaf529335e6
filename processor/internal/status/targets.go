package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/schema"
)

// target joins what the plan and all segments have of one server.
type target struct {
	schema.TargetStatus
	key     targetKey
	planned bool

	answered         *history // the one with its last stored answer, or nil
	failure, dropped event
}

// targets lists the planned ones, and then any others that have records.
func (l *look) targets(a attempt) []schema.TargetStatus {
	all, byKey := plannedTargets(a)

	var unplanned []*target
	for _, seg := range l.segments {
		for _, h := range seg.histories {
			if byKey[h.key] == nil && l.isCurrent(h, a) {
				byKey[h.key] = unplannedTarget(h)
				unplanned = append(unplanned, byKey[h.key])
			}
		}
	}
	slices.SortFunc(unplanned, func(a, b *target) int { return cmp.Or(cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.URL, b.URL)) })

	for _, seg := range l.segments {
		for _, h := range seg.histories {
			if t := cmp.Or(seg.writer.rows[h.key], byKey[h.key]); t != nil && a.mayHave(h) {
				t.add(h)
			}
		}
	}

	statuses := []schema.TargetStatus{}
	for _, t := range append(all, unplanned...) {
		l.judgeTarget(t, a)
		statuses = append(statuses, t.TargetStatus)
	}
	return statuses
}

// plannedTargets has one for each process of the attempt, however many sidecars poll it.
func plannedTargets(a attempt) (targets []*target, byKey map[targetKey]*target) {
	byKey = map[targetKey]*target{}
	byName := map[attempts.Process]*target{}
	for _, s := range slices.Backward(a.sidecars) {
		for _, t := range s.Plan.Targets {
			key := s.KeyOf(t.URL, t.Worker, t.Rank)
			name, _ := s.ProcessName(key)
			if byName[name] == nil {
				identity := schema.TargetStatus{Worker: name.Worker, URL: t.URL, Role: t.Role, Rank: new(name.Rank)}
				byName[name] = &target{TargetStatus: identity, key: key, planned: true}
				targets = append(targets, byName[name])
			}
			byKey[key] = cmp.Or(byKey[key], byName[name])
			s.rows[key] = byName[name]
		}
	}
	return targets, byKey
}

func unplannedTarget(h *history) *target {
	t := &target{TargetStatus: schema.TargetStatus{Worker: h.Worker, URL: h.URL, Role: h.Role}, key: h.key}
	if h.Rank != nil {
		t.Rank = new(int(*h.Rank))
	}
	return t
}

// isCurrent reports whether an endpoint that no plan of the attempt has belongs to it all the same.
func (l *look) isCurrent(h *history, a attempt) bool {
	latest := a.sidecars[0]
	if !latest.standsIn() {
		return h.newestNS >= a.startNS && a.mayHave(h)
	}

	// Without a capture.json, a segment that ended while a later one went on is an earlier attempt's.
	return !slices.ContainsFunc(l.segments, func(other *segment) bool {
		return other.Number > h.segment.Number && between(h.segment.newestNS, other.newestNS) > latest.silence
	})
}

func (t *target) add(h *history) {
	if h.answerNS != 0 && (t.answered == nil || h.answerNS > t.answered.answerNS) {
		t.answered = h
		t.URL = h.URL
	}
	if h.failure.ns > t.failure.ns {
		t.failure = h.failure
	}
	if h.dropped.ns > t.dropped.ns {
		t.dropped = h.dropped
	}
}

// storedNS is the time of its last answer that has a body, or 0.
func (t *target) storedNS() int64 {
	if t.answered == nil {
		return 0
	}
	return t.answered.answerNS
}

func (l *look) judgeTarget(t *target, a attempt) {
	poller := a.pollerOf(t.key)
	s := cmp.Or(poller, a.sidecars[0])
	presentNS := l.presentNS(s)
	hasUnread := l.hasUnreadAnswers(a, s)
	if hasUnread { // the last record that was read may be far from its last
		presentNS = l.endNS(s)
	}

	answerNS := max(t.storedNS(), t.dropped.ns)
	t.LastAnswerAgeS = l.ageS(answerNS)
	isRecent := func(ns int64) bool { return ns != 0 && between(ns, presentNS) <= s.silence }
	isStarting := s.state == schema.CaptureRunning && isRecent(s.EarliestNS())
	isInDoubt := !isRecent(answerNS) && !l.stillFails(t, s)

	switch {
	case isInDoubt && hasUnread: // unknown
	case isInDoubt && l.gaveUpOn(t, s):
		l.warnf("the bodies are too large to look further back, so a target that has not answered lately may be slow or down")
	case t.failure.ns > answerNS && !s.isClosingScrape(answerNS, t.failure.ns):
		t.setDown(t.failure.message)
	case isRecent(answerNS):
		t.Up = new(true)
		if t.dropped.ns > t.storedNS() {
			l.warnf("scrapes are not being stored, so figures are missing: %s", t.dropped.message)
		} else {
			t.setFigures(s)
		}
	case answerNS != 0:
		t.setDown(fmt.Sprintf("no answer in %s", shown(between(answerNS, presentNS))))
	case isStarting: // its first request may still be under way
	case poller == nil && t.planned:
		t.setDown("no sidecar polls it: its shard has not started")
	default:
		t.setDown(cmp.Or(s.lastError(t.key), "it has no recent record"))
	}
}

// isClosingScrape reports whether a failure came after the sidecar's command had ended, with no tick
// between it and the last answer. A command that starts its servers also stops them.
func (s *sidecar) isClosingScrape(answerNS, failureNS int64) bool {
	const stopsWithin = time.Second // of a closing scrape that is refused
	return s.StoppedNS != nil && s.ExitStatus != nil && *s.ExitStatus == 0 &&
		between(answerNS, failureNS) < s.interval && between(failureNS, *s.StoppedNS) < stopsWithin
}

// hasUnreadAnswers reports whether a sidecar may have stored answers that could not be read.
func (l *look) hasUnreadAnswers(a attempt, s *sidecar) bool {
	return slices.ContainsFunc(l.segments, func(seg *segment) bool {
		return seg.Stream == schema.StreamMetrics && seg.isUnread(a) && seg.Number >= s.Number
	})
}

// stillFails reports whether a target has failed too recently to have answered since.
func (l *look) stillFails(t *target, s *sidecar) bool {
	return t.failure.ns != 0 && between(t.failure.ns, l.endNS(s)) <= s.interval+usualTimeout
}

func (t *target) setDown(why string) {
	t.Up = new(false)
	t.Error = &why
}

func (t *target) setFigures(poller *sidecar) {
	points := t.answered.points
	if len(points) == 0 || !schema.IsServerRole(t.Role) {
		return
	}

	t.Running = maybe.Ptr(points[0].Values[engine.Running])
	t.Waiting = maybe.Ptr(points[0].Values[engine.Waiting])
	t.OutputTokensPerS = maybe.Ptr(t.answered.tokenRate(poller))
}
