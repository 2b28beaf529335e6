package main

import (
	"cmp"
	"fmt"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// addSettings lists the settings that differ. Those that merely went unrecorded somewhere share a line, unless they are tags.
func addSettings(doc *cli.Document, c *schema.Comparison) {
	const incomplete = "Servers report few of their options, so this may be incomplete"

	var lines, unrecorded []string
	for _, setting := range cli.SortedSettings(c.Settings) {
		if cli.MerelyUnrecorded(setting) {
			unrecorded = append(unrecorded, setting.Key)
		} else {
			lines = append(lines, settingLine(setting, c.Configurations))
		}
	}

	items := firstFew(lines)
	if len(unrecorded) > 0 {
		items = append(items, "recorded for only some: "+reason.ListNames(unrecorded))
	}
	if len(items) == 0 {
		doc.Paragraph("No recorded setting differs.", incomplete+".")
	}
	doc.List("Settings that differ. "+incomplete, items)
}

// settingLine gives one such as "max_num_seqs: 8 in small; 32 in big, huge".
func settingLine(setting schema.DifferingSetting, configs []schema.Configuration) string {
	having := map[string][]string{}
	var values, lacking []string
	for _, config := range configs {
		if value := setting.Values[config.Name]; value != nil {
			values = distinct.Append(values, *value)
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
