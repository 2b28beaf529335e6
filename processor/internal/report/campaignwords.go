package report

import (
	"fmt"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// maxNamed is the configurations in a title, and the settings in a sentence.
const maxNamed = 3

func (c Campaign) name() string {
	if len(c.Configurations) > maxNamed {
		return fmt.Sprintf("%d configurations", len(c.Configurations))
	}

	var names []string
	for _, config := range c.Configurations {
		names = append(names, config.Name)
	}
	return reason.ListWithAnd(names)
}

// setup says what was measured, and what it is ranked by.
func (c Campaign) setup() string {
	runs := 0
	for _, config := range c.Configurations {
		runs += len(config.Runs)
	}
	goal := map[string]string{
		schema.ByThroughput: "the most throughput",
		schema.ByEnergy:     "the least energy per token",
		schema.ByCost:       "the lowest cost per token",
	}[c.By]

	text := fmt.Sprintf("%s in %s gave %s.", reason.HowMany(len(c.Configurations), "configuration"),
		reason.HowMany(runs, "run"), reason.HowMany(len(c.Points), "valid point"))
	if model := c.SharedSettings["model"]; model != "" {
		text += fmt.Sprintf(" The model was “%s”.", model)
	}
	if gpu := c.SharedSettings["gpu_model"]; gpu != "" {
		text += fmt.Sprintf(" The GPU was “%s”.", gpu)
	}
	return fmt.Sprintf("%s The choice is the point with %s, among those that meet every limit.", text, goal)
}

// differences names the first settings that differ, with their values if the configurations are few. It is "" if none does.
func differences(c *schema.Comparison) string {
	settings := cli.SortedSettings(c.Settings)

	var clauses []string
	for _, setting := range settings[:min(len(settings), maxNamed)] {
		clause := setting.Key
		if len(c.Configurations) <= maxNamed {
			clause += " is " + valuesIn(c.Configurations, setting)
		}
		clauses = append(clauses, clause)
	}

	switch more := len(settings) - len(clauses); {
	case len(clauses) == 0:
		return ""
	case more > 0:
		clauses = append(clauses, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(clauses, "; ") + "."
}

func valuesIn(configs []schema.Configuration, setting schema.DifferingSetting) string {
	var parts []string
	for _, config := range configs {
		value := "not recorded"
		if recorded := setting.Values[config.Name]; recorded != nil {
			value = *recorded
		}
		parts = append(parts, value+" in "+config.Name)
	}
	return reason.ListWithAnd(parts)
}

// verdicts counts those of the changes. It is "" if there is none.
func verdicts(c *schema.Comparison) string {
	counts := map[string]int{}
	for _, change := range c.Changes {
		counts[change.Verdict]++
	}

	var parts []string
	for _, verdict := range []string{
		schema.VerdictBetter, schema.VerdictWorse, schema.VerdictWithinNoise, schema.VerdictUntested, schema.VerdictInvalid,
	} {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], cli.Verdict(verdict)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	figures := reason.HowMany(len(c.Changes), "figure")
	return fmt.Sprintf("Of the other configurations' %s, the verdicts are %s.", figures, reason.ListWithAnd(parts))
}
