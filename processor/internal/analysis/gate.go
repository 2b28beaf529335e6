package analysis

import (
	"fmt"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/figure"
	"srtscope/schema"
)

// gatedChange is one figure of a compared point.
type gatedChange struct {
	schema.Change
	title  string
	better figure.Direction
}

func gatedChanges(point schema.ComparedPoint) []gatedChange {
	return []gatedChange{
		{point.OutputTokensPerS, "output tokens/s", figure.Named("client_output_tokens_per_s").Better},
		{point.JoulesPerOutputToken, "J/output token", figure.Named("joules_per_output_token").Better},
	}
}

// Regressions says where run B is worse than A by over a limit, or lacks a figure that is valid in A.
func Regressions(comparison *schema.Comparison, limitPercent float64) (failures []string) {
	anyValid := false
	for _, point := range comparison.Points {
		for _, change := range gatedChanges(point) {
			if change.A == nil {
				continue
			}

			anyValid = true
			if failure := change.failure(limitPercent); failure != "" {
				failures = append(failures, fmt.Sprintf("at concurrency %d, %s %s", point.Concurrency, change.title, failure))
			}
		}
	}

	switch {
	case !anyValid && len(comparison.LeftOut) > 0:
		return []string{"A has no valid figure beside the points that are left out, so nothing could be compared"}
	case !anyValid:
		return []string{"A has no valid figure, so nothing could be compared"}
	}
	return failures
}

func (c gatedChange) failure(limitPercent float64) string {
	const rounding = 1e-9 // exactly the limit passes

	if c.B == nil {
		return "is valid in A, and in B " + *c.BProblem
	}
	if worsePercent := -maybe.Of(c.ChangePercent) * float64(c.better); worsePercent > limitPercent+rounding {
		return fmt.Sprintf("changed by %+.1f%%", *c.ChangePercent)
	}
	return ""
}
