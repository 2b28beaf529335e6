package host

import (
	"slices"
	"sort"

	"srtscope/internal/engine"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
)

const (
	// leastRangeJ is the smallest value at which the counter of a real CPU wraps: 2^32 units of 15.3 µJ.
	leastRangeJ = 65_532
	// headroom is how much more than it was ever seen to a zone may draw, if that is above its part's MostW.
	headroom = 1.25
	// slackS is allowed beside the time between two readings, which may be next to none.
	slackS = 0.1
	// maxSearch is how many intervals each way are searched for one whose power is known.
	maxSearch = 16
	// refreshS is how old the value of a sound counter may be, so that one interval has the energy of two.
	refreshS = 1
	// stallS is how long a counter must keep one value to have stalled.
	stallS = 2.5
	// neighbours is how many intervals each way show what a zone draws at the time.
	neighbours = 3
)

// count is one value of a counter. It was taken at some time in the tookS before unix, and was served for heldS after that.
type count struct {
	unix         float64
	tookS, heldS float64
	joules       float64
}

func (c count) earliest() float64 { return c.unix - c.tookS }

// lastSeen returns the time of the last reading that had the value.
func (c count) lastSeen() float64 { return c.unix + c.heldS }

// counter is the readings of a RAPL zone. It wraps at a value that the exporter does not tell.
type counter struct {
	counts   []count // by time; each differs from the one before
	pace     stats.Pace
	highestJ float64 // it wraps at no less

	// settle sets these.
	isSound []bool  // for each interval, by the reading that ends it
	mostW   float64 // the most that the zone is taken to draw where its counter does not tell
}

// add passes over a reading that is no later than the last. No zone draws 0 W, so a value that repeats is an old one.
func (c *counter) add(next count) {
	if len(c.counts) > 0 {
		last := &c.counts[len(c.counts)-1]
		if next.unix <= last.lastSeen() {
			return
		}
		c.pace.Add(next.unix - last.lastSeen())
		if next.joules == last.joules {
			last.heldS = next.unix - last.unix
			return
		}
	}
	c.counts = append(c.counts, next)
	c.highestJ = max(c.highestJ, next.joules)
}

// settle follows the last add.
func (c *counter) settle(part *engine.HostPart) {
	if c.isSound != nil {
		return
	}
	c.allowForAge()

	c.isSound = make([]bool, len(c.counts))
	c.mostW = part.MostW
	for i := 1; i < len(c.counts); i++ {
		c.isSound[i] = c.canRise(part, i) && !c.isOutlier(i-1) && !c.isOutlier(i)
		if c.isSound[i] {
			s := c.step(i)
			c.mostW = max(c.mostW, headroom*s.riseJ()/max(s.lengthS(), c.pace.IntervalS()))
		}
	}
}

// allowForAge is for a counter that ever repeats a value. Each of its values may date from just after the reading before.
func (c *counter) allowForAge() {
	var longestHeldS float64
	for _, count := range c.counts {
		longestHeldS = max(longestHeldS, count.heldS)
	}
	if longestHeldS == 0 {
		return
	}

	for i := range c.counts {
		ageS := longestHeldS + c.pace.IntervalS()
		if i > 0 {
			ageS = min(ageS, c.counts[i].unix-c.counts[i-1].lastSeen())
		}
		c.counts[i].tookS += ageS
	}
}

// canRise reports whether the counter rose in interval i, and by no more than such a part can draw, or than this one does at the time.
func (c *counter) canRise(part *engine.HostPart, i int) bool {
	s := c.step(i)
	usualW := headroom * c.usualW(i)
	mostJ := max(part.MostW, usualW)*max(s.longestS(), refreshS) + usualW*refreshS
	return s.riseJ() >= 0 && s.riseJ() <= min(mostJ, part.ImpossibleW*max(s.longestS(), refreshS))
}

// usualW returns the second highest power of the intervals around interval i, so that one jump does not vouch for another.
func (c *counter) usualW(i int) float64 {
	watts := make([]float64, 0, 2*neighbours)
	for other := max(i-neighbours, 1); other <= min(i+neighbours, len(c.counts)-1); other++ {
		s := c.step(other)
		if other != i && s.riseJ() > 0 {
			watts = append(watts, s.riseJ()/s.lengthS())
		}
	}
	if len(watts) == 0 {
		return 0
	}
	slices.Sort(watts)
	return watts[max(len(watts)-2, 0)]
}

// isOutlier reports whether the counter leaves its course for reading i alone.
func (c *counter) isOutlier(i int) bool {
	if i < 1 || i+1 >= len(c.counts) {
		return false
	}
	before, own, after := c.counts[i-1].joules, c.counts[i].joules, c.counts[i+1].joules
	return before < after && (own < before || own > after)
}

// firstAfter returns the number of the first reading after a time.
func (c *counter) firstAfter(unix float64) int {
	return sort.Search(len(c.counts), func(i int) bool { return c.counts[i].unix > unix })
}

// step is the interval between two readings.
type step struct{ from, to count }

func (s step) lengthS() float64 { return s.to.unix - s.from.unix }

func (s step) riseJ() float64 { return s.to.joules - s.from.joules }

// longestS is the most time that can have passed between the two.
func (s step) longestS() float64 { return s.lengthS() + s.from.tookS + slackS }

// overlapS returns how much of the time from one moment to the interval's end lies in a span.
func (s step) overlapS(fromUnix float64, span window.Span) float64 {
	return max(0, min(s.to.unix, span.To)-max(fromUnix, span.From))
}

// step returns the interval that ends with reading i.
func (c *counter) step(i int) step { return step{c.counts[i-1], c.counts[i]} }
