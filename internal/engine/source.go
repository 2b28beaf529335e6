package engine

import (
	"path"
	"slices"

	"srtscope/internal/exposition"
)

// Source is one way to get a signal. It applies to an endpoint that has all its parts, apart from the optional ones.
type Source struct {
	Sum  []Part
	Less []Part // taken from a count
	Over []Part // divides a ratio

	// OnlyRole and ExceptRole limit it to some workers.
	OnlyRole   string
	ExceptRole string

	// AtLeast means that a count leaves something out, so that the truth has no upper bound.
	AtLeast bool
	// LastRank means that data-parallel ranks write over one gauge.
	LastRank bool
}

// Part selects series.
type Part struct {
	// Name lacks the engine's prefix and, for a latency, _bucket.
	Name string
	// Engine is set for a metric of another engine.
	Engine string

	// Filters choose the series that are about the signal at all.
	Filters []Filter
	// Outcome chooses those of them that count. The others show that the count is 0, and not unknown.
	Outcome *Filter

	Factor   float64 // to the signal's unit
	Optional bool
	// EachRank means that parallel ranks each have their own share, where most repeat the same requests.
	EachRank bool
	// ForPlace marks the one of the queues for transfers whose requests wait for a place in the engine's batch or KV cache.
	ForPlace bool
}

// Filter is a condition on a label. A label that is absent is "".
type Filter struct {
	Label  string
	Values []string // as path.Match takes them
	Not    bool
}

func (f Filter) passes(labels exposition.Labels) bool {
	value := labels.Get(f.Label)
	return f.Not != slices.ContainsFunc(f.Values, func(pattern string) bool {
		matched, _ := path.Match(pattern, value) // a test has seen every pattern
		return matched
	})
}

// Weight says how much a series of the part's name counts, and whether it belongs to the part at all.
func (p Part) Weight(labels exposition.Labels) (weight float64, belongs bool) {
	for _, filter := range p.Filters {
		if !filter.passes(labels) {
			return 0, false
		}
	}

	if p.Outcome == nil || p.Outcome.passes(labels) {
		return p.Factor, true
	}
	return 0, labels.Get(p.Outcome.Label) != ""
}

// AppliesTo reports whether a worker of that role may use the source.
func (s Source) AppliesTo(role string) bool {
	if s.OnlyRole != "" {
		return role == s.OnlyRole
	}
	return s.ExceptRole == "" || role != s.ExceptRole
}
