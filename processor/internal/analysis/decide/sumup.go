package decide

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// sumUp gives a comparison's answer. gate may be nil.
func sumUp(changes []*change, gate *Gate, failures []string) string {
	switch {
	case gate == nil:
		return sumUpVerdicts(changes)
	case len(failures) == 1:
		return fitting("The gate fails: "+failures[0]+".", "The gate fails, for one reason.")
	case len(failures) > 1:
		return fmt.Sprintf("The gate fails, for %d reasons.", len(failures))
	}
	return sumUpPass(changes, gate)
}

// sumUpPass gives the gravest doubt, or else what was gated.
func sumUpPass(changes []*change, gate *Gate) string {
	excused := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return !c.isExcusedByNoise })
	if len(excused) > 0 {
		const unsure = "The gate passes, but only because noise may explain %s past %g%%: run more repeats."
		return fmt.Sprintf(unsure, reason.HowMany(len(excused), "change"), gate.limitPercent)
	}

	if slices.ContainsFunc(changes, func(c *change) bool { return c.isExcusedAsEstimate }) {
		return fmt.Sprintf("The gate passes, but it leaves out an estimate of energy that is over %g%% worse.", gate.limitPercent)
	}

	var titles []string
	for _, c := range changes {
		if !c.isGated {
			continue
		}
		titles = append(titles, titleOf(c.figure))

		if other := c.pair.other; other.invalidRepeats() > c.pair.base.invalidRepeats() {
			share := other.validShare(len(other.valid))
			lost := fmt.Sprintf("The gate passes, but %s at %s has %s.", other.config, c.pair.name(), share)
			return fitting(lost, "The gate passes, but it leaves out repeats that are not valid.")
		}
	}
	return fitting(
		fmt.Sprintf("The gate passes: no point is over %g%% worse in %s.", gate.limitPercent, strings.Join(distinct.Of(titles), " or ")),
		fmt.Sprintf("The gate passes: no gated figure is over %g%% worse.", gate.limitPercent),
	)
}

func sumUpVerdicts(changes []*change) string {
	byVerdict := map[string][]*change{}
	for _, c := range changes {
		byVerdict[c.verdict()] = append(byVerdict[c.verdict()], c)
	}
	compared := len(changes) - len(byVerdict[schema.VerdictInvalid])
	if compared == 0 {
		return "Nothing could be compared."
	}

	wasTested := func(c *change) bool { return !math.IsNaN(c.pValue()) }
	if untested := byVerdict[schema.VerdictUntested]; len(untested) > 0 && !slices.ContainsFunc(changes, wasTested) {
		return sumUpUntested(untested)
	}

	var counts []string
	for _, verdict := range []string{schema.VerdictWorse, schema.VerdictBetter, schema.VerdictWithinNoise, schema.VerdictUntested} {
		if count := len(byVerdict[verdict]); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, strings.ReplaceAll(verdict, "_", " ")))
		}
	}
	tally := fmt.Sprintf("Of %s compared: %s.", reason.HowMany(compared, "figure"), strings.Join(counts, ", "))

	if worse := byVerdict[schema.VerdictWorse]; len(worse) > 0 {
		return fitting(fmt.Sprintf("Worse in %d of %s; the most: %s.", len(worse), reason.HowMany(compared, "figure"), largest(worse)), tally)
	}
	if suspects := muchWorse(changes); len(suspects) > 0 {
		const unsure = "Nothing is surely worse, but "
		return fitting(fmt.Sprintf("%s%s.", unsure, largest(suspects)), unsure+"some changes are large: run more repeats.")
	}
	return tally
}

// muchWorse returns the changes that are too large to pass over in silence, even if noise may explain them.
func muchWorse(changes []*change) (large []*change) {
	const percent = 10

	for _, c := range changes {
		if c.worsePercent() > percent {
			large = append(large, c)
		}
	}
	return large
}

func sumUpUntested(untested []*change) string {
	const plain = "Nothing was tested: that takes two repeats on each side."

	notable := largest(untested)
	if suspects := muchWorse(untested); len(suspects) > 0 {
		notable = largest(suspects)
	}

	if notable.percent() == 0 {
		return plain
	}
	return fitting(fmt.Sprintf("Without repeats nothing was tested; %s.", notable), plain)
}

func largest(changes []*change) *change {
	return slices.MaxFunc(changes, func(a, b *change) int { return cmp.Compare(math.Abs(a.percent()), math.Abs(b.percent())) })
}
