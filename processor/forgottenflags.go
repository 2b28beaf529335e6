package processor

import (
	"fmt"
	"maps"
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// warnOfForgottenFlags tells what the tables in out have from flags, and those that are about to replace them lack.
// That is no fault of the run, and the new tables must not depend on the old ones, so it stays out of their summary.
func (in Input) warnOfForgottenFlags(out string, summary *schema.Summary) {
	earlier, err := run.ReadSummary(out)
	if err != nil || earlier.RunID != summary.RunID {
		return
	}

	warn := func(had, flag string) {
		in.warn(fmt.Sprintf("the earlier tables in %s had %s, and the new ones do not: process the run again with %s", out, had, flag))
	}

	if run.IsFromPowerLog(earlier) && !run.IsFromPowerLog(summary) {
		warn("energy from a power log", "--power-log")
	}
	if lost := len(earlier.Windows) - len(summary.Windows); lost > 0 && len(in.Results) == 0 {
		if origin := run.ReadOrigin(out, earlier); origin != nil && len(origin.Results) > 0 {
			warn(reason.HowMany(lost, "more window"), "--result")
		}
	}
	if keys := lostTags(earlier, summary); len(keys) > 0 {
		warn(reason.OneOrMany(len(keys), "the tag ", "the tags ")+reason.ListWithAnd(keys), "--tag")
	}
}

func lostTags(earlier, summary *schema.Summary) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(earlier.Tags)) {
		if _, isKept := summary.Tags[key]; !isKept {
			keys = append(keys, key)
		}
	}
	return keys
}
