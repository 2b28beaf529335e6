package decide

import (
	"cmp"
	"math"
	"slices"
)

// markFrontier marks the candidates that have both figures, and that no other beats on both interactivity and a throughput.
func markFrontier(candidates []*candidate, throughputFigure string) {
	throughputOf := func(c *candidate) float64 { return c.means[throughputFigure].Mean }
	interactivityOf := func(c *candidate) float64 { return c.means[interactivity].Mean }

	placed := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool {
		return !c.has(throughputFigure) || !c.has(interactivity)
	})

	// Of those with equal throughput the least interactive comes first, so that none of them beats another.
	slices.SortFunc(placed, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(throughputOf(b), throughputOf(a)), cmp.Compare(interactivityOf(a), interactivityOf(b)))
	})

	mostInteractive := math.Inf(-1)
	for _, c := range placed {
		c.frontier = interactivityOf(c) >= mostInteractive
		mostInteractive = max(mostInteractive, interactivityOf(c))
	}
}
