package powerlog

import (
	"iter"
	"math"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// status is what a row says beside power. One is kept for each second, as an exporter would give them.
type status struct {
	unix, watts float64
	values      [len(statusColumns)]float32
	reading     int32 // its place among the card's readings, until it has its true time
}

// HasStatus reports whether the log says more of the card than its power.
func (c *Card) HasStatus() bool { return len(c.statuses) > 0 }

// ForgetStatus frees all but the power.
func (c *Card) ForgetStatus() { c.statuses = nil }

// Points yields the card's first row of each second, as an exporter's scrape would have it.
func (c *Card) Points() iter.Seq[signals.GPUPoint] {
	if c.HasStatus() {
		return c.statusPoints
	}
	return c.powerPoints
}

func (c *Card) statusPoints(yield func(signals.GPUPoint) bool) {
	for _, s := range c.statuses {
		point := c.point(s.unix, s.watts)
		for i, column := range statusColumns {
			point.Values[column.signal] = float64(s.values[i])
		}
		if !yield(point) {
			return
		}
	}
}

func (c *Card) powerPoints(yield func(signals.GPUPoint) bool) {
	for i, reading := range c.Readings {
		if i > 0 && inOneSecond(c.Readings[i-1].Unix, reading.Unix) {
			continue
		}
		if !yield(c.point(reading.Unix, reading.Watts)) {
			return
		}
	}
}

func (c *Card) point(unix, watts float64) signals.GPUPoint {
	point := signals.GPUPoint{
		GPU:        signals.GPU{Host: c.Host, Index: c.Index, UUID: c.UUIDs[0]},
		MidpointNS: schema.Nanoseconds(unix),
	}
	for signal := range point.Values {
		point.Values[signal] = maybe.Unknown
	}
	point.Values[signals.PowerW] = watts
	return point
}

func inOneSecond(a, b float64) bool { return math.Floor(a) == math.Floor(b) }
