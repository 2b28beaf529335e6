package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func TestTheGateKnowsWhichWayIsWorse(t *testing.T) {
	by := func(percent float64) schema.Change {
		return schema.Change{A: new(100.0), B: new(100 + percent), ChangePercent: &percent}
	}
	lost := schema.Change{A: new(100.0), BProblem: new("missing")}
	never := schema.Change{AProblem: new("not measured"), B: new(1.0)}

	for name, c := range map[string]struct {
		throughput, energy schema.Change
		failures           []string
	}{
		"both better":       {by(+50), by(-50), nil},
		"both at the limit": {by(-5), by(+5), nil},
		"slower":            {by(-5.1), never, []string{"at concurrency 8, output tokens/s changed by -5.1%"}},
		"hungrier":          {never, by(+5.1), []string{"at concurrency 8, J/output token changed by +5.1%"}},
		"lost in B":         {by(0), lost, []string{"at concurrency 8, J/output token is valid in A, and in B missing"}},
		"nothing in A":      {never, never, []string{"A has no valid figure, so nothing could be compared"}},
	} {
		point := schema.ComparedPoint{Concurrency: 8, OutputTokensPerS: c.throughput, JoulesPerOutputToken: c.energy}
		assert.Equal(t, c.failures, Regressions(&schema.Comparison{Points: []schema.ComparedPoint{point}}, 5), name)
	}
}
