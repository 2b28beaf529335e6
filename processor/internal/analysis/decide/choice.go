package decide

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/analysis/student"
	"srtscope/schema"
)

// choose gives the contest's answer. With several shapes, that names its own.
func (c *contest) choose(withShape bool) schema.Choice {
	choice := schema.Choice{Shape: shapeName(c.shape), RankedBy: c.rankedBy, Found: c.qualifies(c.candidates[0])}

	wordings := c.nearestWordings
	if choice.Found {
		choice.Notes = c.notes()
		wordings = c.winnerWordings
	}

	var sentences []string
	for _, clause := range wordings() {
		if withShape {
			clause = "for " + choice.Shape + ", " + clause
		}
		sentences = append(sentences, cli.Sentence(clause))
	}
	choice.Answer = fitting(sentences...)
	return choice
}

func (c *contest) winner() *candidate { return c.candidates[0] }

// runnerUp returns nil if no other point qualifies.
func (c *contest) runnerUp() *candidate {
	if len(c.candidates) < 2 || !c.qualifies(c.candidates[1]) {
		return nil
	}
	return c.candidates[1]
}

// score gives a candidate's figure of rank, such as "384 tokens/s per GPU".
func (c *contest) score(of *candidate) string {
	m := of.means[c.rankedBy]
	number := cli.Number(&m.Mean)
	if m.grade == schema.GradeEstimated {
		number = "~" + number
	}

	if c.rankedBy == cost {
		return number + " per million tokens"
	}
	return number + " " + titleOf(c.rankedBy)
}

// winnerWordings are from the longest to the shortest.
func (c *contest) winnerWordings() []string {
	choose := fmt.Sprintf("choose %s", c.winner())
	scored := fmt.Sprintf("%s, for %s", choose, c.score(c.winner()))

	runnerUp := "the runner-up"
	named := runnerUp
	if c.runnerUp() != nil {
		named = c.runnerUp().String()
	}
	closeLimit := ""
	if limits := c.closeLimits(); len(limits) > 0 {
		closeLimit = "the limit " + limits[0].text
	}

	return []string{
		scored + c.sureness(named, closeLimit),
		scored + c.sureness(runnerUp, closeLimit),
		choose + c.sureness(runnerUp, closeLimit),
		choose + c.sureness(runnerUp, "a limit"),
	}
}

// sureness ends the answer with the gravest doubt, or with why there is none. It takes what to call the runner-up and a close limit.
func (c *contest) sureness(runnerUp, closeLimit string) string {
	own := c.winner().means[c.rankedBy]
	isTied := c.runnerUp() != nil && own.spans(c.runnerUp().means[c.rankedBy].Mean)
	hasCloseLimit := len(c.closeLimits()) > 0

	switch {
	case isTied && hasCloseLimit:
		return fmt.Sprintf(", but %s and %s lie within its interval", runnerUp, closeLimit)
	case isTied:
		return fmt.Sprintf(", but %s lies within its interval", runnerUp)
	case hasCloseLimit:
		return fmt.Sprintf(", but %s lies within its interval", closeLimit)
	case c.hasOneRepeat():
		return ", but one repeat cannot show how sure that is"
	case c.runnerUp() != nil && c.leadMayBeNoise(c.runnerUp()):
		return fmt.Sprintf(", but noise may explain its lead over %s", runnerUp)
	case len(c.restingOnFewRequests()) > 0:
		return ", but that rests on few requests"
	case c.runnerUp() == nil:
		return ": no other point qualifies"
	case c.runnerUp().means[c.rankedBy].N == 1:
		return fmt.Sprintf(": it is ahead of the one repeat of %s", runnerUp)
	}
	return fmt.Sprintf(": it is clearly ahead of %s", runnerUp)
}

func (c *contest) leadMayBeNoise(over *candidate) bool {
	return c.pValueAgainst(over) >= student.Significance || c.winner().means[c.rankedBy].boundsOverlap(over.means[c.rankedBy])
}

func (c *contest) pValueAgainst(other *candidate) float64 {
	return student.Welch(c.winner().means[c.rankedBy].Sample, other.means[c.rankedBy].Sample)
}

func (c *contest) hasOneRepeat() bool {
	return slices.ContainsFunc(c.deciding(), func(figure string) bool { return c.winner().means[figure].N == 1 })
}

// restingOnFewRequests returns the titles of the winner's deciding figures that do.
func (c *contest) restingOnFewRequests() (titles []string) {
	for _, figure := range c.deciding() {
		if c.winner().means[figure].fewRequests {
			titles = append(titles, titleOf(figure))
		}
	}
	return titles
}

// closeLimits returns those that lie within the winner's interval.
func (c *contest) closeLimits() []limit {
	return slices.DeleteFunc(slices.Clone(c.limits), func(l limit) bool { return !l.liesWithin(c.winner().means[l.figure]) })
}

// nearestWordings are for a contest in which no point qualifies, from the longest to the shortest.
func (c *contest) nearestWordings() []string {
	const none = "no point qualifies: "

	if len(c.lacking(c.rankedBy)) == len(c.candidates) {
		return []string{fmt.Sprintf("%snone has a valid %s, which --by %s needs", none, titleOf(c.rankedBy), c.by)}
	}

	ranked := slices.DeleteFunc(slices.Clone(c.candidates), func(one *candidate) bool { return !one.has(c.rankedBy) })
	nearest := slices.MinFunc(ranked, func(a, b *candidate) int {
		return slices.Compare(a.missesFromWorst(), b.missesFromWorst())
	})
	worst := slices.MaxFunc(nearest.misses, func(a, b limit) int { return cmp.Compare(nearest.missBy(a), nearest.missBy(b)) })

	misses := fmt.Sprintf("%sthe nearest, %s, misses %s", none, nearest, worst.text)
	how := ", since it lacks that figure"
	if value := nearest.means[worst.figure].Mean; maybe.Known(value) {
		how = " with " + quantity(value, worst.figure)
	}

	others := ""
	if count := len(nearest.misses) - 1; count > 0 {
		others = fmt.Sprintf(", and %d more", count)
	}
	return []string{misses + how + others, misses + others}
}

func (c *candidate) missBy(l limit) float64 { return l.missedBy(c.means[l.figure]) }

func (c *candidate) missesFromWorst() (factors []float64) {
	for _, l := range c.misses {
		factors = append(factors, c.missBy(l))
	}
	slices.Sort(factors)
	slices.Reverse(factors)
	return factors
}
