package decide

import (
	"fmt"

	"srtscope/internal/reason"
)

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
