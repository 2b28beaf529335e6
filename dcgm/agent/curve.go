package agent

import (
	"sort"
	"time"

	"srtscope/dcgm/agent/internal/source"
)

// curve is readings in the order of their times. It is linear between them.
type curve []source.Reading

func (c curve) with(r source.Reading) curve {
	if len(c) > 0 && !r.At.After(c.end()) {
		return c
	}
	return append(c, r)
}

func (c curve) start() time.Time { return c[0].At }

func (c curve) end() time.Time { return c[len(c)-1].At }

func (c curve) seconds() float64 {
	if len(c) == 0 {
		return 0
	}
	return c.end().Sub(c.start()).Seconds()
}

// at holds the nearest value outside the curve.
func (c curve) at(t time.Time) float64 {
	next := sort.Search(len(c), func(i int) bool { return !c[i].At.Before(t) })
	if next == 0 || next == len(c) {
		return c[min(next, len(c)-1)].Value
	}

	before, after := c[next-1], c[next]
	return before.Value + (after.Value-before.Value)*t.Sub(before.At).Seconds()/after.At.Sub(before.At).Seconds()
}

func (c curve) integral(from, to time.Time) (sum float64) {
	last := source.Reading{Value: c.at(from), At: from}
	for _, r := range c {
		if r.At.After(from) && r.At.Before(to) {
			sum += r.At.Sub(last.At).Seconds() * (r.Value + last.Value) / 2
			last = r
		}
	}
	return sum + to.Sub(last.At).Seconds()*(c.at(to)+last.Value)/2
}

// averageAt is the mean over the powerAverage before t.
func (c curve) averageAt(t time.Time) float64 {
	return c.integral(t.Add(-powerAverage), t) / powerAverage.Seconds()
}

func (c curve) changes() (count int) {
	for i := 1; i < len(c); i++ {
		if c[i].Value != c[i-1].Value {
			count++
		}
	}
	return count
}
