package sim

import (
	"math"
	"time"
)

// lag is a quantity that approaches its target exponentially, as a sensor's average or a temperature does.
type lag struct {
	// timeConstant is how long it takes to cover 63% of the way.
	timeConstant time.Duration
	target       float64

	value    float64
	integral float64 // of the value over seconds
}

func newLag(value float64, timeConstant time.Duration) lag {
	return lag{timeConstant: timeConstant, target: value, value: value}
}

// advance is exact for a step of any length, so it does not matter how often the quantity is read.
func (l *lag) advance(elapsed time.Duration) {
	timeConstantS := l.timeConstant.Seconds()
	change := (l.target - l.value) * (1 - math.Exp(-elapsed.Seconds()/timeConstantS))

	l.value += change
	l.integral += l.target*elapsed.Seconds() - change*timeConstantS
}
