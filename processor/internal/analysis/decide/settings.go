package decide

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/settings"
	"srtscope/schema"
)

// settingsOf returns a run's settings, with its GPUs and without its name.
func settingsOf(r *run.Run) map[string]string {
	values := map[string]string{}
	if r.Summary.GPUModel != nil {
		values["gpu_model"] = *r.Summary.GPUModel
	}

	var counts []string
	for _, w := range r.Windows {
		if w.GPUs != nil {
			counts = append(counts, strconv.FormatInt(*w.GPUs, 10))
		}
	}
	if len(counts) > 0 {
		values[gpus] = settings.List(counts)
	}

	maps.Copy(values, r.Summary.Settings)
	delete(values, settings.NameTag)
	return values
}

// settingValues returns the values that the runs give each key, once each.
func (c *Configuration) settingValues() map[string][]string {
	values := map[string][]string{}
	for _, m := range c.members {
		for key, value := range m.settings {
			values[key] = append(values[key], value)
		}
	}
	for key := range values {
		values[key] = distinct.Of(values[key])
	}
	return values
}

// unlikeRuns warns of settings in which the runs of one configuration differ.
func (c *Configuration) unlikeRuns() []string {
	values := c.settingValues()

	var differing []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if len(values[key]) > 1 && !settings.IsMeasuredAtStart(key) {
			differing = append(differing, fmt.Sprintf("%s (%s)", key, settings.List(values[key])))
		}
	}
	if len(differing) == 0 {
		return nil
	}
	const unlike = "the runs of %s count as one configuration, yet they differ in %s"
	return []string{fmt.Sprintf(unlike, c.name, reason.ListNames(differing))}
}

func sharedSettings(configs []*Configuration) (shared map[string]string) {
	for _, c := range configs {
		for _, m := range c.members {
			if shared == nil {
				shared = maps.Clone(m.settings)
			}
			maps.DeleteFunc(shared, func(key, value string) bool { return m.settings[key] != value })
		}
	}
	return shared
}

// differingSettings returns the keys, in order, that have not one value in all configurations.
func differingSettings(configs []*Configuration) []schema.DifferingSetting {
	byKey := map[string]map[string]*string{}
	isTag := map[string]bool{}
	for _, c := range configs {
		for key, values := range c.settingValues() {
			if byKey[key] == nil {
				byKey[key] = unrecordedIn(configs)
			}
			byKey[key][c.name] = new(settings.List(values))
		}
		for _, m := range c.members {
			for key := range m.tags {
				isTag[key] = true
			}
		}
	}

	differing := []schema.DifferingSetting{}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if !allEqual(byKey[key], configs[0].name) {
			differing = append(differing, schema.DifferingSetting{Key: key, Values: byKey[key], IsTag: isTag[key]})
		}
	}
	return differing
}

func unrecordedIn(configs []*Configuration) map[string]*string {
	values := map[string]*string{}
	for _, c := range configs {
		values[c.name] = nil
	}
	return values
}

func allEqual(values map[string]*string, first string) bool {
	for _, value := range values {
		if value == nil || values[first] == nil || *value != *values[first] {
			return false
		}
	}
	return true
}
