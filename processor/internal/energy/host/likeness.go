package host

import (
	"cmp"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/reason"
)

const (
	// sensorError is the share by which two readers of one sensor may differ, beyond their bounds.
	sensorError = 0.01
	// comparedReadings is about how many readings, from all over the run, are held against those of another source.
	comparedReadings = 32
)

// witness is a source, and what it says of one total in one window.
type witness struct {
	*Source
	Energy
	// addends are the sensors of that total.
	addends []*sensor
}

func (e Evidence) witness(source *Source, total engine.HostTotal) *witness {
	w := &witness{Source: source, Energy: source.energy(total, e.Window), addends: source.addends(total)}
	if source.IsScraped && e.IsDamaged {
		w.limit(reason.CaptureDamaged.Detail())
	}
	return w
}

func (w *witness) isSound() bool { return w.Known() && w.severity() < reason.Invalidates }

// hasCounters tells RAPL from watts.
func (w *witness) hasCounters() bool { return len(w.addends) > 0 && w.addends[0].Part.IsCounter }

// disagreesWith reports whether both are sound, and no energy lies within the bounds of both.
func (w *witness) disagreesWith(other *witness) bool {
	return w.isSound() && other.isSound() && max(w.Low, other.Low) > min(w.High, other.High)*(1+sensorError)
}

// compareWorth puts first the better grade, then the more sensors, and then the narrower bounds.
func compareWorth(a, b *witness) int {
	switch {
	case a.Known() == b.Known():
		return cmp.Or(
			cmp.Compare(a.severity(), b.severity()),
			cmp.Compare(len(b.addends), len(a.addends)),
			cmp.Compare(a.High-a.Low, b.High-b.Low),
		)
	case a.Known():
		return -1
	}
	return +1
}

// likeness is what the readings of two sources say of whether they are of one node.
type likeness int

const (
	undecided likeness = iota
	different
	alike
	// identical means the same raw counters, which no two nodes have.
	identical
)

func likenessOf(a, b *witness) likeness {
	switch counters := compareSensors(a, b, engine.RAPLPackage); {
	case counters.most():
		return identical
	case counters.compared > 0:
		return different
	case !a.isSound() || !b.isSound() || a.hasCounters() != b.hasCounters():
		return undecided
	case a.disagreesWith(b):
		return different
	case !a.IsScraped || !b.IsScraped: // a package is expected to have the targets' nodes, and reads them at other moments
		return alike
	case compareSensors(a, b, a.addends[0].Part).most():
		return alike
	}
	return undecided
}

// agreement counts the readings of one source that lie between the other's just before and just after.
type agreement struct{ compared, between int }

func (a *agreement) add(value, low, high float64) {
	a.compared++
	if low <= value && value <= high {
		a.between++
	}
}

// most allows for a few bad readings.
func (a agreement) most() bool { return a.compared > 0 && 4*a.between >= 3*a.compared }

// compareSensors takes the sensors of a part that both sources have.
func compareSensors(a, b *witness, part *engine.HostPart) (sum agreement) {
	for _, own := range a.addends {
		other := b.byKey[own.HostSensor]
		switch {
		case own.Part != part || !slices.Contains(b.addends, other):
		case part.IsCounter:
			own.counter.compareTo(&other.counter, part, &sum)
		default:
			own.gauge.compareTo(&other.gauge, &sum)
		}
	}
	return sum
}

func (c *counter) compareTo(other *counter, part *engine.HostPart, sum *agreement) {
	c.settle(part)
	other.settle(part)

	for i := 0; i < len(c.counts); i += 1 + len(c.counts)/comparedReadings {
		own := c.counts[i]
		before := other.firstAfter(own.earliest()-slackS) - 1
		after := other.firstAfter(own.unix + slackS)
		for after < len(other.counts) && other.counts[after].earliest() < own.unix+slackS {
			after++
		}
		if before >= 0 && after < len(other.counts) && slices.IsSortedFunc(other.counts[before:after+1], byJoules) {
			sum.add(own.joules, other.counts[before].joules, other.counts[after].joules)
		}
	}
}

func byJoules(a, b count) int { return cmp.Compare(a.joules, b.joules) }

// compareTo takes gauges that have given an energy.
func (g *gauge) compareTo(other *gauge, sum *agreement) {
	readings := g.device.Readings
	for i := 0; i < len(readings); i += 1 + len(readings)/comparedReadings {
		own := readings[i]
		if around := other.device.Bracket(own.Unix-slackS, own.Unix+slackS); len(around) >= 2 {
			sum.add(own.Watts, slices.MinFunc(around, byWatts).Watts, slices.MaxFunc(around, byWatts).Watts)
		}
	}
}
