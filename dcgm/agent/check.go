package agent

import (
	"context"
	"fmt"
	"time"
)

// checkInterval is fine enough to see a reading that changes ten times a second.
const checkInterval = 100 * time.Millisecond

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
	MIG   bool   `json:"mig,omitempty"` // whether MIG has split it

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
	if len(n.identified()) == 0 {
		return nil, fmt.Errorf("cannot read the GPUs:\n%w", errNoGPU(n.name))
	}

	traces, err := n.watch(ctx, duration)
	if err != nil {
		return nil, err
	}
	return n.report(traces, duration), nil
}

// watch returns the readings of a while, by the source's id.
func (n *node) watch(ctx context.Context, duration time.Duration) (map[int]*trace, error) {
	traces := map[int]*trace{}
	for _, id := range n.IDs() {
		traces[id] = &trace{}
	}

	end := time.Now().Add(duration)
	for time.Now().Before(end) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		for _, g := range n.identified() {
			traces[g.id].add(n.fresh(g))
		}
		time.Sleep(checkInterval / 2)
	}
	return traces, nil
}

func (n *node) report(traces map[int]*trace, duration time.Duration) *Report {
	gpus := n.identified()
	report := &Report{Source: n.name, Driver: n.driver(), DurationS: duration.Seconds(), Unreadable: len(n.IDs()) - len(gpus)}
	report.OK = report.Unreadable == 0

	for _, g := range gpus {
		c := traces[g.id].judge(duration)
		c.Index = g.index
		c.UUID = g.UUID
		c.Model = g.Model
		if g.isSplit() {
			c.MIG = true
			c.OK = false
			c.Note = "MIG has split it, and a slice has no power of its own: turn MIG off"
		}
		report.OK = report.OK && c.OK
		report.GPUs = append(report.GPUs, c)
	}
	return report
}
