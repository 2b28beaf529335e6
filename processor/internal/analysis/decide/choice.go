package decide

import (
	"fmt"
	"slices"

	"srtscope/internal/cli"
	"srtscope/processor/internal/analysis/student"
	"srtscope/schema"
)

// choose gives the contest's answer. With several shapes, that names its own.
func (c *contest) choose(withShape bool) schema.Choice {
	choice := schema.Choice{Shape: shapeName(c.shape), RankedBy: c.rankedBy, Found: c.qualifies(c.candidates[0])}

	wordings := c.nearestWordings
	switch {
	case choice.Found:
		choice.Notes = c.notes()
		wordings = c.winnerWordings
	case c.by == schema.ByEnergy && len(c.lacking(c.rankedBy)) == len(c.candidates):
		choice.Notes = notesOnLackOfEnergy()
	default:
		choice.Notes = notesWithoutWinner(c.namesOf(c.isNearMiss))
	}

	choice.Answer = c.answer(withShape, wordings()...)
	return choice
}

// answer makes a sentence of the first wording that fits.
func (c *contest) answer(withShape bool, wordings ...string) string {
	var sentences []string
	for _, clause := range wordings {
		if withShape {
			clause = c.forShape(clause)
		}
		sentences = append(sentences, cli.Sentence(clause))
	}
	return fitting(sentences...)
}

func (c *contest) forShape(clause string) string { return "for " + shapeName(c.shape) + ", " + clause }

func (c *contest) winner() *candidate { return c.candidates[0] }

// runnerUp returns nil if no other point qualifies.
func (c *contest) runnerUp() *candidate {
	if len(c.candidates) < 2 || !c.qualifies(c.candidates[1]) {
		return nil
	}
	return c.candidates[1]
}

// score gives a candidate's figure of rank, such as "384 tokens/s per GPU". It takes the values that a reader will hold it against.
func (c *contest) score(of *candidate, beside ...float64) string {
	m := of.means[c.rankedBy]
	number := quantity(m.Mean, c.rankedBy, beside...)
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
	if c.hasSeveralConfigs && c.isFollowedByItsOwn() {
		return c.wordingsAgainstRival(choose, scored)
	}

	unnamed, brief := c.sureness("the runner-up")
	named := unnamed
	if runnerUp := c.runnerUp(); runnerUp != nil {
		named, _ = c.sureness(runnerUp.String())
	}
	return []string{scored + named, scored + unnamed, choose + unnamed, choose + brief}
}

// sureness ends the answer with the gravest doubt, or with why there is none. It takes what to call the runner-up.
func (c *contest) sureness(runnerUpName string) (full, brief string) {
	if full, brief := c.doubt(runnerUpName); full != "" {
		return ", but " + full, ", but " + brief
	}

	switch runnerUp := c.runnerUp(); {
	case runnerUp == nil:
		return ": no other point qualifies", ": only it qualifies"
	case runnerUp.means[c.rankedBy].N == 1:
		return ": it is ahead of the one repeat of " + runnerUpName, ": it is ahead of one repeat"
	}
	return ": it is clearly ahead of " + runnerUpName, ": it is clearly ahead"
}

// doubt gives the gravest one as a clause, or "". It takes what to call the runner-up.
func (c *contest) doubt(runnerUpName string) (full, brief string) {
	runnerUp := c.runnerUp()
	isTied := runnerUp != nil && c.isTied(c.winner(), runnerUp)
	limits := c.closeLimits()

	switch {
	case isTied && len(limits) > 0:
		full = fmt.Sprintf("%s and the limit %s lie within its interval", runnerUpName, limits[0].text)
		return full, "it may tie, or miss a limit"
	case isTied:
		return runnerUpName + " lies within its interval", "the runner-up may tie"
	case len(limits) > 0:
		return fmt.Sprintf("the limit %s lies within its interval", limits[0].text), "it may miss a limit"
	case c.winner().isDisputed():
		return "its servers' counts differ from the client's", "its counts are in doubt"
	case c.winner().isOverloaded():
		return "the servers did not sustain that rate", "its rate was not sustained"
	case c.fewestRepeats() < len(c.winner().windows):
		return "it has " + c.winner().validShare(c.fewestRepeats()), "not every repeat was valid"
	case c.fewestRepeats() == 1:
		return "one repeat cannot show how sure that is", "it has only one repeat"
	case runnerUp != nil && c.leadMayBeNoise(c.winner(), runnerUp):
		return "noise may explain its lead over " + runnerUpName, "the runner-up may tie"
	case len(c.restingOnFewRequests()) > 0:
		return "that rests on few requests", "it had few requests"
	}
	return "", ""
}

func (c *contest) isTied(leader, other *candidate) bool {
	return leader.means[c.rankedBy].spans(other.means[c.rankedBy].Mean)
}

func (c *contest) leadMayBeNoise(leader, other *candidate) bool {
	return c.pValue(leader, other) >= student.Significance || leader.means[c.rankedBy].boundsOverlap(other.means[c.rankedBy])
}

func (c *contest) pValue(leader, other *candidate) float64 {
	return student.Welch(leader.means[c.rankedBy].Sample, other.means[c.rankedBy].Sample)
}

// fewestRepeats returns the least that any of the winner's deciding figures rests on.
func (c *contest) fewestRepeats() int {
	fewest := len(c.winner().valid)
	for _, figure := range c.deciding() {
		fewest = min(fewest, c.winner().means[figure].N)
	}
	return fewest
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
