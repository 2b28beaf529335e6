package signals

// turns tells several processes that answer on one port from one that restarts. A restart takes a server away
// for a time, and its counters then climb from 0. Another process's answer comes at once, and from where that one was.
type turns struct {
	seen bool

	last           float64 // the sum of the endpoint's counters
	lastIntervalNS int64
	// largestStep is the most that this sum has risen in one scrape, other than after a fall.
	largestStep float64

	// fall is the last one, until it is forgotten.
	fall   *fall
	passed bool // the sum has since been as high as before it
	undone bool // and got there in one step
	// higherFalls counts the falls in a row that began and ended higher than the one before.
	higherFalls int
}

// add takes the sum of the counters in a scrape.
func (t *turns) add(now float64, p *Point) {
	afterGap := t.lastIntervalNS > 0 && p.IntervalNS > 2*t.lastIntervalNS
	switch {
	case p.IntervalNS == 0:
	case !p.Restarted || now >= t.last:
		t.addRise(now)
	case afterGap:
		t.fall = nil
	default:
		t.addFall(now)
	}

	t.last = now
	t.lastIntervalNS = p.IntervalNS
}

func (t *turns) addRise(now float64) {
	if t.fall == nil {
		t.largestStep = max(t.largestStep, now-t.last)
		return
	}

	if !t.passed && t.fall.isUndoneBy(t.last, now) {
		t.undone = true
		t.seen = t.seen || t.isOutOfReach(now)
	}
	t.passed = t.passed || now >= t.fall.from

	t.fall.age++
	if t.fall.age > fallMemory {
		t.fall = nil
	}
}

func (t *turns) addFall(now float64) {
	const enoughHigherFalls = 2

	if t.fall != nil && t.last > t.fall.from && now > t.fall.to {
		t.higherFalls++
	} else {
		t.higherFalls = 0
	}
	t.seen = t.seen || (t.fall != nil && t.undone) || t.higherFalls >= enoughHigherFalls

	t.fall = &fall{from: t.last, to: now}
	t.passed = false
	t.undone = false
}

// isOutOfReach reports whether the way back is far more than the server has ever done in one step, and
// yet ends close to where it was. Work that followed a restart would hardly do both.
func (t *turns) isOutOfReach(now float64) bool {
	const far = 10 // times

	depth := t.fall.from - t.fall.to
	return t.largestStep > 0 && depth > far*t.largestStep && depth > far*(now-t.fall.from)
}
