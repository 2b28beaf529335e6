// Package decide turns runs into decisions: how configurations differ, whether
// that passes a gate, and which point is best under some limits.
package decide

import (
	"cmp"
	"math"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Configuration is runs that should perform alike.
type Configuration struct {
	name     string
	figures  []string
	members  []*member
	warnings []string
}

// member is what a decision needs of one run. It is small, so that a campaign fits into memory.
type member struct {
	schema.ConfigurationRun
	simulated          bool
	simulatedPowerOnly bool
	settings           map[string]string
	tags               map[string]string
	windows            []*run.MeasuredWindow
}

// NewConfiguration returns one without runs. It keeps only the named figures of those that are added.
func NewConfiguration(name string, figures []string) *Configuration {
	return &Configuration{name: name, figures: figures}
}

// Add takes a run, and what its reader has to say of it.
func (c *Configuration) Add(dir string, r *run.Run, warnings []string) {
	m := &member{
		ConfigurationRun:   schema.ConfigurationRun{Dir: dir, RunID: r.Summary.RunID},
		simulated:          r.Summary.Simulated,
		simulatedPowerOnly: r.Summary.SimulatedPowerOnly,
		settings:           settingsOf(r),
		tags:               r.Summary.Tags,
	}
	c.members = append(c.members, m)
	c.warnings = append(c.warnings, warnings...)

	overloaded := r.OverloadedWindows()
	for _, w := range r.Windows {
		kept := &run.MeasuredWindow{WindowRow: w.WindowRow, Figures: w.Figures.Only(c.figures)}
		kept.NamedConcurrency = w.NamedConcurrency
		if w.WindowID != nil && overloaded[*w.WindowID] {
			kept.Problems = append(kept.Problems, reason.Problem{Detail: reason.RateNotSustained.Detail()})
		}
		if _, differs := w.WorkMismatch(); differs {
			kept.Problems = append(kept.Problems, reason.Problem{Detail: reason.ClientServerMismatch.Detail()})
		}
		m.windows = append(m.windows, kept)

		c.warnings = append(c.warnings, warningsOfWindow(w, dir)...)
	}
}

// inOrderOfTime returns the runs so that the points do not depend on how they were named. Those without a time come last.
func (c *Configuration) inOrderOfTime() []*member {
	starts := map[*member]float64{}
	for _, m := range c.members {
		starts[m] = math.Inf(1)
		for _, w := range m.windows {
			starts[m] = min(starts[m], maybe.Or(maybe.Of(w.StartNS), starts[m]))
		}
	}
	return slices.SortedStableFunc(slices.Values(c.members), func(a, b *member) int { return cmp.Compare(starts[a], starts[b]) })
}

func describeAll(configs []*Configuration) (described []schema.Configuration) {
	for _, c := range configs {
		config := schema.Configuration{Name: c.name, Simulated: c.isSimulated(), SimulatedPowerOnly: c.isSimulatedOnlyInPower()}
		for _, m := range c.members {
			config.Runs = append(config.Runs, m.ConfigurationRun)
		}
		described = append(described, config)
	}
	return described
}

func (c *Configuration) isSimulated() bool {
	return slices.ContainsFunc(c.members, func(m *member) bool { return m.simulated })
}

func (c *Configuration) isSimulatedOnlyInPower() bool {
	hasSimulatedDeployment := func(m *member) bool { return m.simulated && !m.simulatedPowerOnly }
	return c.isSimulated() && !slices.ContainsFunc(c.members, hasSimulatedDeployment)
}
