package agent

import (
	"fmt"
	"math"
	"time"

	"srtscope/dcgm/agent/internal/source"
	"srtscope/internal/engine"
)

const (
	counterTolerance = 0.05
	// enoughOfTheCheck is the share of its duration that a GPU's readings must span.
	enoughOfTheCheck = 0.8
	// impossibleW is over ten times what any GPU draws. A counter that rises faster has jumped.
	impossibleW = 20e3

	powerAverage = time.Duration(engine.PowerAverageS * float64(time.Second))
)

// trace follows one GPU during a check.
type trace struct {
	watts curve
	// joules counts from its first reading, so that sums of it keep their precision.
	joules  curve
	firstMJ float64
}

func (t *trace) add(readings map[string]source.Reading) {
	if power, ok := readings[engine.GPUPower]; ok {
		t.watts = t.watts.with(power)
	}
	if count, ok := readings[engine.GPUEnergy]; ok {
		if len(t.joules) == 0 {
			t.firstMJ = count.Value
		}
		t.joules = t.joules.with(source.Reading{Value: (count.Value - t.firstMJ) / 1000, At: count.At})
	}
}

func (t *trace) judge(duration time.Duration) GPUCheck {
	enoughS := enoughOfTheCheck * duration.Seconds()
	var integralJ float64
	if t.watts.seconds() >= enoughS {
		integralJ = t.watts.integral(t.watts.start(), t.watts.end())
	}
	if integralJ <= 0 {
		return GPUCheck{Note: "its power could not be read throughout, or is 0"}
	}

	c := GPUCheck{OK: true, IntegralJ: &integralJ}
	if changes := t.watts.changes(); changes > 0 {
		c.RefreshS = new(t.watts.seconds() / float64(changes))
	} else {
		c.Note = "its power reading never changed: check again under load"
	}

	switch {
	case t.joules.seconds() < enoughS:
		c.Note = "it has no energy counter, so its power is not cross-checked"
	case t.counterBroke():
		c.OK = false
		c.Note = "its energy counter fell or jumped, as when it wraps or the GPU is reset: check again"
	default:
		t.crossCheck(&c)
	}
	return c
}

func (t *trace) counterBroke() bool {
	for i := 1; i < len(t.joules); i++ {
		riseJ := t.joules[i].Value - t.joules[i-1].Value
		seconds := max(1, t.joules[i].At.Sub(t.joules[i-1].At).Seconds()) // a counter need not move with each reading
		if riseJ < 0 || riseJ > impossibleW*seconds {
			return true
		}
	}
	return false
}

// comparison is the energy of one stretch of time, by both accounts.
type comparison struct{ integralJ, counterJ float64 }

func (c comparison) difference() float64 { return c.counterJ/c.integralJ - 1 }
func (c comparison) agrees() bool        { return math.Abs(c.difference()) <= counterTolerance }

// crossCheck takes the power for what the GPU draws at that moment and, if that fails, for a trailing average, as
// most recent GPUs give it. The integral of such an average equals the rise of the same average of the counter.
func (t *trace) crossCheck(c *GPUCheck) {
	from, to := t.joules.start(), t.joules.end()
	best := comparison{t.watts.integral(from, to), t.joules.at(to) - t.joules.at(from)}

	from = from.Add(powerAverage)
	averaged := comparison{t.watts.integral(from, to), t.joules.averageAt(to) - t.joules.averageAt(from)}
	if !best.agrees() && math.Abs(averaged.difference()) < math.Abs(best.difference()) {
		best = averaged
		c.Note = "its load changed, so the counter was averaged over 1 s, as its power is"
	}

	c.IntegralJ = &best.integralJ
	c.CounterJ = &best.counterJ
	if best.integralJ > 0 {
		c.DifferencePercent = new(100 * best.difference())
	}
	if !best.agrees() {
		c.OK = false
		c.Note = fmt.Sprintf("its energy counter and its power disagree by over %g%%", 100*counterTolerance)
	}
}
