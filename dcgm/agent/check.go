package agent

import (
	"context"
	"fmt"
	"math"
	"time"

	"srtscope/dcgm/agent/internal/source"
	"srtscope/internal/engine"
)

const (
	// checkInterval is fine enough to see a reading that changes ten times a second.
	checkInterval    = 100 * time.Millisecond
	counterTolerance = 0.05
)

// Report is the outcome of Check.
type Report struct {
	OK        bool       `json:"ok"`
	Source    string     `json:"source"`
	Driver    string     `json:"driver"`
	DurationS float64    `json:"duration_s"`
	GPUs      []GPUCheck `json:"gpus"`
	// Unreadable counts GPUs that the library lists and could not identify.
	Unreadable int `json:"unreadable_gpus"`
}

// GPUCheck is one GPU's part of a Report. What could not be measured is nil.
type GPUCheck struct {
	Index int    `json:"index"`
	UUID  string `json:"uuid"`
	Model string `json:"model"`

	RefreshS          *float64 `json:"power_refresh_s"` // the mean time between changes of the reading
	IntegralJ         *float64 `json:"power_integral_j"`
	CounterJ          *float64 `json:"energy_counter_j"`
	DifferencePercent *float64 `json:"difference_percent"` // of the counter from the integral

	OK   bool   `json:"ok"`
	Note string `json:"note,omitempty"`
}

// Check watches the GPUs for a while, and compares their power with their energy counters.
func Check(ctx context.Context, duration time.Duration, opts Options) (*Report, error) {
	opts.Interval = checkInterval
	n, err := open(opts)
	if err != nil {
		return nil, err
	}
	defer n.close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	n.sample(ctx)

	traces := make([]trace, len(n.gpus))
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(checkInterval / 2) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		for i, g := range n.gpus {
			traces[i].add(n.fresh(g))
		}
	}
	report := &Report{OK: n.unread == 0, Source: n.name, Driver: n.gpus[0].Driver, DurationS: duration.Seconds(), Unreadable: n.unread}
	for i, g := range n.gpus {
		c := traces[i].judge(duration)
		c.Index, c.UUID, c.Model = g.index, g.UUID, g.Model
		report.OK, report.GPUs = report.OK && c.OK, append(report.GPUs, c)
	}
	return report, nil
}

// trace follows one GPU during a check.
type trace struct {
	firstPower, lastPower source.Reading
	firstCount, lastCount source.Reading
	joules                float64
	changes               int
}

func (t *trace) add(readings map[string]source.Reading) {
	if power, ok := readings[engine.GPUPower]; ok {
		if t.firstPower.At.IsZero() {
			t.firstPower, t.lastPower = power, power
		}
		if power.Value != t.lastPower.Value {
			t.changes++
		}
		t.joules += power.At.Sub(t.lastPower.At).Seconds() * (power.Value + t.lastPower.Value) / 2
		t.lastPower = power
	}
	if count, ok := readings[engine.GPUEnergy]; ok {
		if t.lastCount = count; t.firstCount.At.IsZero() {
			t.firstCount = count
		}
	}
}

func (t *trace) judge(duration time.Duration) GPUCheck {
	const enough = 0.8 // of the duration
	powerS, countS := t.lastPower.At.Sub(t.firstPower.At).Seconds(), t.lastCount.At.Sub(t.firstCount.At).Seconds()
	if powerS < enough*duration.Seconds() || t.joules <= 0 {
		return GPUCheck{Note: "its power could not be read throughout, or is 0"}
	}
	c := GPUCheck{OK: true, IntegralJ: &t.joules}
	if t.changes > 0 {
		c.RefreshS = new(powerS / float64(t.changes))
	} else {
		c.Note = "its power reading never changed: check again under load"
	}
	if countS < enough*duration.Seconds() {
		c.Note = "it has no energy counter, so its power is not cross-checked"
		return c
	}
	c.CounterJ = new((t.lastCount.Value - t.firstCount.Value) / 1000)
	// As mean powers, since the two may not span quite the same time.
	difference := (*c.CounterJ/countS)/(t.joules/powerS) - 1
	if c.DifferencePercent = new(100 * difference); math.Abs(difference) > counterTolerance {
		c.OK, c.Note = false, fmt.Sprintf("its energy counter and its power disagree by over %g%%", 100*counterTolerance)
	}
	return c
}
