package decide

import (
	"slices"

	"srtscope/internal/reason"
)

// isNearMiss reports whether a candidate misses some limits, and more repeats may show it to meet them all.
func (c *contest) isNearMiss(of *candidate) bool {
	isClearMiss := func(l limit) bool { return !l.liesWithin(of.means[l.figure]) }
	return len(of.misses) > 0 && of.has(c.rankedBy) && !slices.ContainsFunc(of.misses, isClearMiss)
}

// mayCatchUp reports whether a candidate ranks no higher than the leader, and may in truth be as good.
func (c *contest) mayCatchUp(leader, other *candidate) bool {
	if c.merit(other) > c.merit(leader) {
		return false
	}
	return c.isTied(leader, other) || c.isTied(other, leader) || c.leadMayBeNoise(leader, other)
}

// clausesOnNearMisses name those that would win if they met the limits, and those that might.
func (c *contest) clausesOnNearMisses() (clauses []string) {
	wouldWin := func(of *candidate) bool { return c.isNearMiss(of) && c.merit(of) > c.merit(c.winner()) }
	if names := c.namesOf(wouldWin); len(names) > 0 {
		const higher = "these rank higher, and miss the limits by less than their intervals: "
		clauses = append(clauses, higher+reason.ListNames(names))
	}

	mightWin := func(of *candidate) bool { return c.isNearMiss(of) && c.mayCatchUp(c.winner(), of) }
	if names := c.namesOf(mightWin); len(names) > 0 {
		const asGood = "these may be as good as the winner, and miss the limits by less than their intervals: "
		clauses = append(clauses, asGood+reason.ListNames(names))
	}
	return clauses
}

// notesWithoutWinner takes the names of the near misses.
func notesWithoutWinner(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{"These may in truth qualify, and miss the limits by less than their intervals: " + reason.ListNames(names) + "."}
}
