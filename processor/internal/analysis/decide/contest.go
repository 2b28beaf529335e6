package decide

import (
	"cmp"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// contest is the candidates of one shape.
type contest struct {
	*Query
	shape      run.Shape
	candidates []*candidate // those that qualify, from the best, and then the others
	// throughput is per GPU, unless some candidate has no count of them.
	throughput string
	rankedBy   string
	// hasSeveralConfigs also counts those without a point of this shape.
	hasSeveralConfigs bool
}

func (q *Query) newContest(group run.ShapeGroup[*candidate]) *contest {
	c := &contest{Query: q, shape: group.Shape, candidates: group.Members, throughput: throughputPerGPU}
	if len(c.withoutGPUCount()) > 0 || len(c.lacking(gpus)) == len(c.candidates) {
		c.throughput = throughput
	}
	c.rankedBy = q.rankedBy(c.throughput)

	markFrontier(c.candidates, c.throughput)
	for place, candidate := range c.candidates {
		candidate.tieBreak = place
	}
	slices.SortFunc(c.candidates, func(a, b *candidate) int {
		return cmp.Or(trueFirst(c.qualifies(a), c.qualifies(b)), c.compareMerit(a, b))
	})
	return c
}

// compareMerit puts the better candidate first.
func (c *contest) compareMerit(a, b *candidate) int {
	return cmp.Or(cmp.Compare(c.merit(b), c.merit(a)), cmp.Compare(a.tieBreak, b.tieBreak))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// merit is higher for a better candidate. It is NaN, which sorts below all, for one that lacks the figure.
func (c *contest) merit(of *candidate) float64 {
	return of.means[c.rankedBy].Mean * float64(figureNamed(c.rankedBy).Better)
}

func (c *contest) qualifies(candidate *candidate) bool {
	return len(candidate.misses) == 0 && candidate.has(c.rankedBy)
}

// deciding returns the figure of rank, and those of the limits.
func (c *contest) deciding() []string {
	figures := []string{c.rankedBy}
	for _, l := range c.limits {
		figures = append(figures, l.figure)
	}
	return distinct.Of(figures)
}

// lacking names the candidates without a figure.
func (c *contest) lacking(figure string) []string {
	return c.namesOf(func(of *candidate) bool { return !of.has(figure) })
}

func (c *contest) namesOf(wanted func(*candidate) bool) (names []string) {
	for _, candidate := range c.candidates {
		if wanted(candidate) {
			names = append(names, candidate.String())
		}
	}
	return names
}

// withoutGPUCount names the configurations that have throughput only in all.
func (c *contest) withoutGPUCount() (configs []string) {
	for _, candidate := range c.candidates {
		if candidate.has(throughput) && !candidate.has(throughputPerGPU) {
			configs = append(configs, candidate.config)
		}
	}
	return distinct.Of(configs)
}

// describe takes the index of the contest's Choice.
func (c *contest) describe(choice int) (points []schema.RankedPoint) {
	for i, candidate := range c.candidates {
		described := schema.RankedPoint{
			Point:    candidate.describe(),
			Choice:   choice,
			Repeats:  len(candidate.valid),
			MeetsSLO: len(candidate.misses) == 0,
			Frontier: candidate.frontier,
			Best:     i == 0 && c.qualifies(candidate),
			Figures:  map[string]schema.PointFigure{},
		}
		described.Name = candidate.loadName()

		for _, l := range candidate.misses {
			described.Misses = append(described.Misses, l.text)
		}
		for name, m := range candidate.means {
			if m.problem() != notMeasured {
				described.Figures[name] = m.describe()
			}
		}
		points = append(points, described)
	}
	return points
}
