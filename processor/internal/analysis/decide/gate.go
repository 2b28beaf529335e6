package decide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/distinct"
)

// Gate says how much worse than the first a later configuration may be.
type Gate struct {
	limitPercent float64
	// named are the figures that the user chose. Without any, it is the default gate: throughput, and measured energy.
	named []string
}

// NewGate takes the names of figures as a user typed them.
func NewGate(limitPercent float64, typed []string) (*Gate, error) {
	if !(limitPercent >= 0) {
		return nil, errors.New("--max-regression: expected a percentage such as 5")
	}

	g := &Gate{limitPercent: limitPercent}
	for _, name := range typed {
		f, err := findFigure(strings.TrimSpace(name))
		if err != nil {
			return nil, fmt.Errorf("--gate: %w", err)
		}
		if f.Better == 0 {
			const undirected = "--gate: %s is neither better nor worse when it rises: name a figure that is, from docs/reference/figures.md"
			return nil, fmt.Errorf(undirected, name)
		}
		g.named = append(g.named, f.Name)
	}
	g.named = distinct.Of(g.named)
	return g, nil
}

// names takes a nil Gate.
func (g *Gate) names(figure string) bool { return g != nil && slices.Contains(g.named, figure) }

func (g *Gate) isDefault() bool { return len(g.named) == 0 }

func (g *Gate) figures() []string {
	if g.isDefault() {
		return []string{throughput, energy}
	}
	return g.named
}

func (g *Gate) isPastLimit(c *change) bool {
	const rounding = 1e-9 // exactly the limit passes
	return c.worsePercent() > g.limitPercent+rounding
}
