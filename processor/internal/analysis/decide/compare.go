package decide

import (
	"slices"

	"srtscope/internal/distinct"
	"srtscope/schema"
)

// ComparedFigures returns those that Compare needs of each run. gate may be nil.
func ComparedFigures(gate *Gate) []string {
	return append(shownFigures(gate), clientThroughput, gpus)
}

func shownFigures(gate *Gate) []string {
	names := slices.Concat([]string{throughput, throughputPerGPU}, latencies, []string{energy})
	if gate != nil {
		names = append(names, gate.named...)
	}
	return distinct.Of(names)
}

// Compare holds each later configuration against the first. It takes at least two, and gate may be nil.
func Compare(configs []*Configuration, gate *Gate) *schema.Comparison {
	comparison := &schema.Comparison{
		A:              configs[0].members[0].RunID,
		B:              configs[1].members[0].RunID,
		Simulated:      slices.ContainsFunc(configs, (*Configuration).isSimulated),
		Configurations: describeAll(configs),
		Figures:        titlesOf(shownFigures(gate)),
		Changes:        []schema.FigureChange{},
		NotCompared:    []schema.UncomparedPoint{},
		Settings:       differingSettings(configs),
		Warnings:       warningsOf(configs),
	}

	base := configs[0].points()
	var all []*change
	for i, other := range configs[1:] {
		m := newMatching(base, configs[0].name, other)
		if i == 0 {
			comparison.Points, comparison.LeftOut = byConcurrency(m)
		}
		comparison.NotCompared = append(comparison.NotCompared, m.notCompared()...)
		comparison.Warnings = append(comparison.Warnings, m.warnings()...)

		changes := changesOf(m, gate)
		if gate != nil {
			outcome := gate.judge(m, changes)
			comparison.Failures = append(comparison.Failures, outcome.failures...)
			comparison.Warnings = append(comparison.Warnings, outcome.warnings...)
		}
		all = append(all, changes...)
	}

	for _, c := range all {
		comparison.Changes = append(comparison.Changes, c.describe())
	}
	comparison.Notes = scatterOfChanges(all).notes()
	comparison.Warnings = distinct.Of(comparison.Warnings)
	comparison.Failures = distinct.Of(comparison.Failures)
	comparison.Answer = sumUp(all, gate, comparison.Failures)
	return comparison
}

func changesOf(m *matching, gate *Gate) (changes []*change) {
	for _, p := range m.pairs() {
		for _, name := range shownFigures(gate) {
			c := newChange(p, name)
			repeatsThroughput := name == throughputPerGPU && !p.differInGPUs()
			if gate.names(name) || (!c.isAbsent() && !repeatsThroughput) {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

func (p pair) differInGPUs() bool {
	counts := newChange(p, gpus)
	return counts.base.isKnown() && counts.other.isKnown() && counts.base.Mean != counts.other.Mean
}
