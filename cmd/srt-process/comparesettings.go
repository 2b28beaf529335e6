package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// addSettings lists the settings that differ. Those that merely went unrecorded somewhere share a line, unless they are tags.
func addSettings(doc *cli.Document, c *schema.Comparison) {
	const incomplete = "Servers report few of their options, so this may be incomplete"

	var tags, others, unrecorded []string
	for _, setting := range c.Settings {
		values := recordedValues(setting, c.Configurations)
		switch {
		case setting.IsTag:
			tags = append(tags, settingLine(setting, values, c.Configurations))
		case len(values) > 1:
			others = append(others, settingLine(setting, values, c.Configurations))
		default:
			unrecorded = append(unrecorded, setting.Key)
		}
	}

	items := firstFew(slices.Concat(tags, others))
	if len(unrecorded) > 0 {
		items = append(items, "recorded for only some: "+reason.ListNames(unrecorded))
	}
	if len(items) == 0 {
		doc.Paragraph("No recorded setting differs.", incomplete+".")
	}
	doc.List("Settings that differ. "+incomplete, items)
}

// recordedValues returns each once, in the order of the configurations.
func recordedValues(setting schema.DifferingSetting, configs []schema.Configuration) (values []string) {
	for _, config := range configs {
		if value := setting.Values[config.Name]; value != nil {
			values = distinct.Append(values, *value)
		}
	}
	return values
}

// settingLine gives one such as "max_num_seqs: 8 in small; 32 in big, huge".
func settingLine(setting schema.DifferingSetting, values []string, configs []schema.Configuration) string {
	having := map[string][]string{}
	var lacking []string
	for _, config := range configs {
		if value := setting.Values[config.Name]; value != nil {
			having[*value] = append(having[*value], config.Name)
		} else {
			lacking = append(lacking, config.Name)
		}
	}

	var parts []string
	for _, value := range values {
		parts = append(parts, fmt.Sprintf("%s in %s", cmp.Or(value, `""`), reason.ListNames(having[value])))
	}
	if len(lacking) > 0 {
		parts = append(parts, "not recorded in "+reason.ListNames(lacking))
	}
	return setting.Key + ": " + strings.Join(firstFew(parts), "; ")
}
