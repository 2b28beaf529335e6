package decide

import (
	"cmp"
	"fmt"
	"slices"
)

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

	others := ""
	if count := len(nearest.misses) - 1; count > 0 {
		others = fmt.Sprintf(", and %d more", count)
	}

	subject := fmt.Sprintf("%sthe nearest, %s, ", none, nearest)
	misses := subject + "misses " + worst.text
	if !nearest.has(worst.figure) {
		return []string{misses + ", since it lacks that figure" + others, subject + "lacks the figure of " + worst.text}
	}
	value := quantity(nearest.means[worst.figure].Mean, worst.figure, worst.bound)
	return []string{misses + " with " + value + others, misses + others}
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

// notesOnLackOfEnergy are for a contest by energy in which no point has any.
func notesOnLackOfEnergy() []string {
	return []string{
		"To get energy, record with srt-capture run --power, or give --power-log each time that you process a run.",
		"If you did, the run's report says why its energy is missing or invalid.",
	}
}
