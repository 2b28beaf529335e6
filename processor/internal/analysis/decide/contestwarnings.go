package decide

import (
	"fmt"

	"srtscope/internal/reason"
)

// warningsOfContests gives each warning the name of its shape, unless it holds for every shape.
func warningsOfContests(contests []*contest) (warnings []string) {
	shapesWith := map[string]int{}
	for _, c := range contests {
		for _, warning := range c.warnings() {
			shapesWith[warning]++
		}
	}

	for _, c := range contests {
		for _, warning := range c.warnings() {
			if shapesWith[warning] < len(contests) {
				warning = c.forShape(warning)
			}
			warnings = append(warnings, warning)
		}

		if names := c.ofOtherLengths(); len(names) > 0 {
			const otherLengths = "other lengths than %s may explain the rank of %s"
			warnings = append(warnings, fmt.Sprintf(otherLengths, c.shape, reason.ListNames(names)))
		}
	}
	return warnings
}

// warnings tell of what some candidates lack, and of counts that are in doubt. None of them names the shape.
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
