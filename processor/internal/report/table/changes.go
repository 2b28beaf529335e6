package table

import (
	"cmp"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/chart"
	"srtscope/schema"
)

// maxRuns keeps the page small.
const maxRuns = 1000

// changedPoint is a point of a later configuration, with its changes by figure.
type changedPoint struct {
	schema.Point
	changes map[string]schema.FigureChange
}

// Changes has a row for each point that was held against the first configuration's, up to some number of them.
func Changes(c *schema.Comparison, most int) *Table {
	var points []changedPoint
	for _, change := range c.Changes { // those of a point are neighbours
		last := len(points) - 1
		if last < 0 || points[last].Config != change.Config || points[last].Name != change.Name {
			points = append(points, changedPoint{change.Point, map[string]schema.FigureChange{}})
		}
		points[len(points)-1].changes[change.Figure] = change
	}

	columns := []column[changedPoint]{
		{title: "Configuration", cell: func(p changedPoint) Cell { return text(p.Config) }},
		{title: "Load", further: windowName.further, cell: func(p changedPoint) Cell { return loadCell(p.Point) }},
	}
	for _, f := range c.Figures {
		title, _ := chart.Unit(schema.FigureTitle{Name: f.Name, Title: f.Title})
		columns = append(columns, column[changedPoint]{
			title:   title,
			further: []string{title + ", verdict", title + ", p"},
			cell:    func(p changedPoint) Cell { return changeCell(p.changes[f.Name]) },
		})
	}
	return build("changes", "changes in percent", points, most, columns)
}

func changeCell(c schema.FigureChange) Cell {
	if c.Verdict == "" {
		return Cell{Text: unknown}
	}

	cell := Cell{
		Text:  cli.Change(c.ChangePercent),
		Value: digits(maybe.Of(c.ChangePercent), 12),
		Mark:  c.Verdict,
		Aside: cli.Verdict(c.Verdict),
	}
	if c.Verdict == schema.VerdictInvalid {
		cell.Mark = "no-mean"
	}
	if c.PValue != nil {
		cell.Aside += ", " + cli.PValue(*c.PValue)
	}
	return cell.with(c.Verdict, digits(maybe.Of(c.PValue), 3))
}

// settingValue is one value of a setting, with the configurations that have it.
type settingValue struct {
	key, value string
	configs    []string
}

// DifferingSettings has a row for each value of each, up to some number of them. The user's tags come first.
func DifferingSettings(c *schema.Comparison, most int) *Table {
	var rows []settingValue
	for _, setting := range cli.SortedSettings(c.Settings) {
		rows = append(rows, valuesOf(setting, c.Configurations)...)
	}

	return build("settings", "settings", rows, most, []column[settingValue]{
		{title: "Setting", cell: func(v settingValue) Cell { return text(v.key) }},
		{title: "Value", cell: func(v settingValue) Cell { return text(v.value) }},
		{title: "Configurations", cell: func(v settingValue) Cell { return text(strings.Join(v.configs, ", ")) }},
	})
}

func valuesOf(setting schema.DifferingSetting, configs []schema.Configuration) (rows []settingValue) {
	var values []string
	having := map[string][]string{}
	for _, config := range configs {
		value := "(not recorded)"
		if recorded := setting.Values[config.Name]; recorded != nil {
			value = cmp.Or(*recorded, `""`)
		}
		values = append(values, value)
		having[value] = append(having[value], config.Name)
	}

	for _, value := range distinct.Of(values) {
		rows = append(rows, settingValue{setting.Key, value, having[value]})
	}
	return rows
}

// Runs lists those of each configuration.
func Runs(configs []schema.Configuration) *Table {
	type member struct {
		config string
		schema.ConfigurationRun
	}
	var members []member
	for _, config := range configs {
		for _, r := range config.Runs {
			members = append(members, member{config.Name, r})
		}
	}

	return build("runs", "runs", members, maxRuns, []column[member]{
		{title: "Configuration", cell: func(m member) Cell { return text(m.config) }},
		{title: "Directory", cell: func(m member) Cell { return text(m.Dir) }},
		{title: "Run id", cell: func(m member) Cell { return text(m.RunID) }},
	})
}
