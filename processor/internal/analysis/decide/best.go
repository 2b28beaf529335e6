package decide

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// candidate is a valid point, with the figures of a Query.
type candidate struct {
	*point
	means    map[string]mean
	misses   []limit
	frontier bool
	// tieBreak orders those of equal merit alike under all limits.
	tieBreak int
}

// Best ranks the valid points of each shape whose means meet every limit. It refuses to go by a cost that no point can have.
func Best(configs []*Configuration, q *Query) (*schema.Ranking, error) {
	contests, err := q.contestsOf(configs)
	if err != nil {
		return nil, err
	}
	return q.rankingOf(configs, contests), nil
}

// contestsOf returns one for each shape.
func (q *Query) contestsOf(configs []*Configuration) (contests []*contest, err error) {
	candidates := q.candidatesOf(configs)
	if err := q.checkGPUCount(candidates); err != nil {
		return nil, err
	}

	for _, group := range groupByShape(candidates) {
		c := q.newContest(group)
		c.hasSeveralConfigs = len(configs) > 1
		contests = append(contests, c)
	}
	return contests, nil
}

func (q *Query) rankingOf(configs []*Configuration, contests []*contest) *schema.Ranking {
	ranking := &schema.Ranking{
		By:             q.by,
		SLO:            []schema.SLOLimit{},
		Simulated:      slices.ContainsFunc(configs, (*Configuration).isSimulated),
		Configurations: describeAll(configs),
		Figures:        titlesOf(q.Figures()),
		Points:         []schema.RankedPoint{},
		Notes:          scatterOfContests(contests).notes(),
		Warnings:       warningsOf(configs),
	}
	for _, l := range q.limits {
		ranking.SLO = append(ranking.SLO, schema.SLOLimit{Text: l.text, Figure: l.figure})
	}

	for i, c := range contests {
		ranking.Points = append(ranking.Points, c.describe(i)...)
		ranking.Choices = append(ranking.Choices, c.choose(len(contests) > 1))
	}
	ranking.Warnings = distinct.Of(append(ranking.Warnings, warningsOfContests(contests)...))

	if len(contests) == 0 {
		const answer = "No point qualifies: no run has a valid window."
		ranking.Choices = []schema.Choice{{RankedBy: q.rankedBy(throughput), Answer: answer}}
	}
	return ranking
}

func (q *Query) candidatesOf(configs []*Configuration) (candidates []*candidate) {
	figures := q.Figures()
	for _, config := range configs {
		for _, p := range config.points() {
			if p.isValid() {
				candidates = append(candidates, q.newCandidate(p, figures))
			}
		}
	}
	return candidates
}

func (q *Query) newCandidate(p *point, figures []string) *candidate {
	c := &candidate{point: p, means: map[string]mean{}}
	for _, name := range figures {
		c.means[name] = q.meanAt(p, name)
	}
	for _, l := range q.limits {
		if !l.isMetBy(c.means[l.figure]) {
			c.misses = append(c.misses, l)
		}
	}
	return c
}

func (c *candidate) has(figure string) bool { return c.means[figure].isKnown() }

// String tells the candidate from the others of its shape.
func (c *candidate) String() string { return c.config + " at " + c.loadName() }

func (q *Query) checkGPUCount(candidates []*candidate) error {
	hasCount := func(c *candidate) bool { return c.has(gpus) }
	flag := q.flagThatNeedsCost()
	if flag == "" || q.prices.GPUHour == 0 || len(candidates) == 0 || slices.ContainsFunc(candidates, hasCount) {
		return nil
	}
	return fmt.Errorf("%s with --gpu-hour needs a count of GPUs, which no run has: "+
		"record with --gpus, or process with --power-log", flag)
}

// groupByShape keeps the points of unknown lengths apart, since nothing says that they did the work of any others.
// It starts from the shortest, so that the groups do not depend on the order of the arguments.
func groupByShape(candidates []*candidate) []run.ShapeGroup[*candidate] {
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.shape.Input, b.shape.Input), cmp.Compare(a.shape.Output, b.shape.Output))
	})

	shapeOf := func(c *candidate) run.Shape { return c.shape }
	known := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !c.shape.Known() })
	unknown := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.shape.Known() })
	return slices.Concat(run.GroupByShape(unknown, shapeOf), run.GroupByShape(known, shapeOf))
}
