package decide

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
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

// warnings tell of what some candidates lack, and of work that is not quite the same.
func (c *contest) warnings() (warnings []string) {
	if configs := c.withoutGPUCount(); len(configs) > 0 && len(c.lacking(gpus)) < len(c.candidates) {
		const inAll = "the count of GPUs is unknown in %s, so throughput is taken in all, which favours larger deployments"
		warnings = append(warnings, fmt.Sprintf(inAll, reason.ListNames(configs)))
	}

	for _, figure := range c.deciding() {
		if names := c.lacking(figure); len(names) > 0 && len(names) < len(c.candidates) {
			const lacks = "without a valid %s, these cannot qualify: %s"
			warnings = append(warnings, fmt.Sprintf(lacks, titleOf(figure), reason.ListNames(names)))
		}
	}
	if c.prices.given() && len(c.lacking(cost)) == len(c.candidates) {
		warnings = append(warnings, "no point has a cost: --gpu-hour needs a count of GPUs, and --kwh their power")
	}
	if names := c.namesOf((*candidate).isDisputed); len(names) > 0 {
		const disputed = "the servers' counts differ from the client's (client_server_mismatch) in %s"
		warnings = append(warnings, fmt.Sprintf(disputed, reason.ListNames(names)))
	}
	if names := c.ofOtherLengths(); len(names) > 0 {
		warnings = append(warnings, fmt.Sprintf("other lengths than %s may explain the rank of %s", c.shape, reason.ListNames(names)))
	}
	return warnings
}

// ofOtherLengths names the candidates whose lengths differ from those of the contest, with theirs.
func (c *contest) ofOtherLengths() (names []string) {
	for _, candidate := range c.candidates {
		if lengthsDiffer(c.shape, candidate.shape) {
			names = append(names, fmt.Sprintf("%s (%s)", candidate, candidate.shape))
		}
	}
	return names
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
