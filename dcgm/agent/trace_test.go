package agent

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"srtscope/dcgm/agent/internal/source"
	"srtscope/internal/engine"
)

// judged checks a GPU for 15 s.
func judged(watts, joules func(second float64) float64) GPUCheck {
	var t trace
	for tick := range 151 {
		at := time.Unix(1e9, 0).Add(time.Duration(tick) * checkInterval)
		second := float64(tick) / 10
		t.add(map[string]source.Reading{
			engine.GPUPower:  {Value: watts(second), At: at},
			engine.GPUEnergy: {Value: 1e12 + 1000*joules(second), At: at},
		})
	}
	return t.judge(15 * time.Second)
}

func TestAStepInLoadPassesWheneverItComes(t *testing.T) {
	for _, step := range [][2]float64{{100, 700}, {700, 100}} {
		for at := -1.0; at <= 15; at += 0.25 {
			joules := func(second float64) float64 { return step[0]*min(second, at) + step[1]*max(0, second-at) }
			for _, averageS := range []float64{1, 0.01} {
				watts := func(second float64) float64 { return (joules(second) - joules(second-averageS)) / averageS }
				assert.True(t, judged(watts, joules).OK, "%v W at %g s, averaged over %g s", step, at, averageS)
			}
		}
	}
}

func TestACounterThatIsOffFails(t *testing.T) {
	for _, percent := range []float64{10, -10, -100} {
		c := judged(func(float64) float64 { return 500 }, func(second float64) float64 { return (500 + 5*percent) * second })
		assert.False(t, c.OK)
		assert.InDelta(t, 7500, *c.IntegralJ, 1e-6)
		assert.InDelta(t, percent, *c.DifferencePercent, 1e-6)
	}
}

func TestABrokenCounterGivesNoEnergy(t *testing.T) {
	for name, joules := range map[string]func(float64) float64{
		"reset":   func(second float64) float64 { return 500*second - 1e9*math.Floor(second/8) },
		"wrapped": func(second float64) float64 { return math.Mod(500*second, 4000) },
		"jumped":  func(second float64) float64 { return 500*second + 4e6*math.Floor(second/8) },
	} {
		c := judged(func(float64) float64 { return 500 }, joules)
		assert.False(t, c.OK, name)
		assert.Nil(t, c.CounterJ, name)
		assert.Nil(t, c.DifferencePercent, name)
		assert.Contains(t, c.Note, "fell or jumped", name)
	}
}
