package capture

import (
	"context"
	"math"
	"slices"

	"srtscope/schema"
)

// Times between records, in intervals of their endpoint.
const (
	// A timestamp that is too late by a whole interval may pass the next one. It is then two after the one before.
	onTime = 1.75
	// sameRound is how far from the record before it, of any endpoint, a late answer needs no second look.
	sameRound = 0.75
	// nextTick is the most that lies between two scrapes with none missing.
	nextTick = 1.5
	// aloneIntervals is how far from all others an endpoint's first or last record is not believed. Nearer, it may follow a true gap.
	aloneIntervals = 600
)

const (
	// firstRoundS is how far from the record before it an endpoint's first needs no second look.
	firstRoundS = 1
	// maxSteps bounds the steps of a segment. Further ones widen the last.
	maxSteps = 1000
)

// clock judges the timestamps of one segment. The records of an endpoint are written in order of time,
// so a timestamp that breaks that order is either wrong itself, or the first after the clock went back.
// The endpoint's next records tell which. Different endpoints keep no order among each other.
type clock struct {
	scout  scout
	tracks map[endpointKey]*track

	// Of the last record that was believed.
	last   *track
	lastNS int64

	steps []seenStep
}

// seenStep is a step back that the timestamps show.
type seenStep struct {
	schema.ClockStep
	line int // of the first record after it
}

// track is the records of one endpoint that were believed.
type track struct {
	begun      bool
	lastNS     int64
	intervalsS [3]float64 // the latest; 0 for one that is unknown
}

// intervalS is their median, which one gap does not move.
func (t *track) intervalS() float64 {
	sorted := t.intervalsS
	slices.Sort(sorted[:])
	return sorted[1]
}

func (t *track) add(ns int64) {
	if t.begun && ns > t.lastNS {
		t.intervalsS = [3]float64{t.intervalsS[1], t.intervalsS[2], secondsApart(t.lastNS, ns)}
	}
	t.begun = true
	t.lastNS = ns
}

// secondsApart cannot overflow, whatever the timestamps.
func secondsApart(aNS, bNS int64) float64 { return math.Abs(float64(aNS)-float64(bNS)) / 1e9 }

func newClock(s segment, maxLine int) *clock {
	return &clock{scout: scout{segment: s, maxLine: maxLine}, tracks: map[endpointKey]*track{}}
}

// believes reports whether the timestamp of the last record of r can be true.
func (c *clock) believes(ctx context.Context, r *recordReader) (bool, error) {
	if r.head.Error != "" { // a skipped tick is written before the request that delayed it
		return true, nil
	}

	key := keyOf(&r.head)
	t := c.trackOf(key)
	ns := r.head.TimestampNS
	expected := c.expects(t, ns)
	if !expected || !t.begun {
		if stray, err := c.isStray(ctx, t, r); stray || err != nil {
			return false, err
		}
	}
	if !expected {
		ahead, err := c.scout.after(ctx, r.lines, key)
		if err != nil || !c.judge(t, r, ahead) {
			return false, err
		}
	}

	t.add(ns)
	c.tracks[key] = t
	c.last = t
	c.lastNS = ns
	return true, nil
}

// trackOf gives a new endpoint the pace of the others.
func (c *clock) trackOf(key endpointKey) *track {
	if t := c.tracks[key]; t != nil {
		return t
	}
	if c.last == nil {
		return &track{}
	}
	return &track{intervalsS: c.last.intervalsS}
}

// expects is true of nearly all records, which then cost no look ahead.
func (c *clock) expects(t *track, ns int64) bool {
	if !t.begun {
		return c.last != nil && secondsApart(c.lastNS, ns) < firstRoundS
	}
	if ns == t.lastNS { // a record that is repeated counts for no time
		return true
	}

	intervalS := t.intervalS()
	return ns > t.lastNS && (secondsApart(t.lastNS, ns) < onTime*intervalS || secondsApart(c.lastNS, ns) < sameRound*intervalS)
}

// judge reports whether a timestamp that was not expected can be true, and notes the step that it may show.
func (c *clock) judge(t *track, r *recordReader, ahead outlook) bool {
	ns := r.head.TimestampNS
	intervalS := t.intervalS()
	if intervalS == 0 && len(ahead.sameNS) == 2 {
		intervalS = secondsApart(ahead.sameNS[0], ahead.sameNS[1])
	}

	if !t.begun || ns > t.lastNS {
		return !overtakes(t, ns, ahead.sameNS, intervalS) && !c.standsAlone(t, &r.head, ahead, intervalS)
	}
	if !goesOnFrom(t, ns, ahead.sameNS, intervalS) {
		return false
	}

	step := schema.ClockStep{BeforeNS: t.lastNS, AfterNS: ns, StepS: -secondsApart(t.lastNS, ns) - intervalS}
	c.addStep(seenStep{step, r.lines.number})
	return true
}

// overtakes reports whether a timestamp is later than those that follow it, while they go on from the one before it.
func overtakes(t *track, ns int64, nextNS []int64, intervalS float64) bool {
	if len(nextNS) == 0 || nextNS[0] >= ns || (t.begun && nextNS[0] <= t.lastNS) {
		return false
	}
	if len(nextNS) == 1 || nextNS[1] <= ns {
		return true
	}
	// Only the next is out of order with it. That one is believed if it keeps the pace.
	return t.begun && secondsApart(nextNS[0], nextNS[1]) < nextTick*intervalS
}

// goesOnFrom reports whether the next record follows a timestamp that went back, and not the one before it.
func goesOnFrom(t *track, ns int64, nextNS []int64, intervalS float64) bool {
	if len(nextNS) == 0 || nextNS[0] <= ns {
		return false
	}
	return nextNS[0] <= t.lastNS || secondsApart(ns, nextNS[0]) < nextTick*intervalS
}

// standsAlone judges the first and last records of an endpoint, which break no order however wrong they are.
func (c *clock) standsAlone(t *track, r *schema.Record, ahead outlook, intervalS float64) bool {
	hasLater := len(ahead.sameNS) > 0
	if t.begun == hasLater || intervalS == 0 {
		return false
	}

	witnessesNS := slices.Clone(ahead.sameNS)
	if t.begun {
		witnessesNS = append(witnessesNS, t.lastNS)
	}
	if c.last != nil {
		witnessesNS = append(witnessesNS, c.lastNS)
	}
	if ahead.nextNS != nil {
		witnessesNS = append(witnessesNS, *ahead.nextNS)
	}
	if r.ScheduledNS != 0 {
		witnessesNS = append(witnessesNS, r.ScheduledNS)
	}

	near := func(ns int64) bool { return secondsApart(ns, r.TimestampNS) < aloneIntervals*max(intervalS, 1) }
	return !slices.ContainsFunc(witnessesNS, near)
}

// addStep takes a step as one endpoint shows it. The others show the same one, a little shifted.
func (c *clock) addStep(step seenStep) {
	if len(c.steps) == 0 {
		c.steps = append(c.steps, step)
		return
	}

	last := &c.steps[len(c.steps)-1]
	fromNS, toNS := touchedBy(last.ClockStep)
	switch {
	case fromNS <= step.AfterNS && step.BeforeNS <= toNS:
	case len(c.steps) < maxSteps:
		c.steps = append(c.steps, step)
	default:
		last.BeforeNS = max(last.BeforeNS, step.BeforeNS)
		last.AfterNS = min(last.AfterNS, step.AfterNS)
		last.StepS = min(last.StepS, step.StepS, -secondsApart(last.BeforeNS, last.AfterNS))
	}
}
