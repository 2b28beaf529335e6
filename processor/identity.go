package processor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/runname"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/settings"
	"srtscope/schema"
)

// name returns the run's tag, else its plan's name, else its path's. Of several sidecars, the last to give one counts.
func (l *logDir) name() string {
	var ofTag, ofPlan string
	for _, sidecar := range l.attempts.Sidecars() {
		ofTag = cmp.Or(sidecar.Tags[settings.NameTag], ofTag)
		ofPlan = cmp.Or(sidecar.Plan.Name, ofPlan)
	}
	if given, replaces := l.Tags[settings.NameTag]; replaces {
		ofTag = given
	}
	return cmp.Or(ofTag, ofPlan, l.DefaultName, runname.Of(l.Dir))
}

// tagsOf returns those of some sidecars, with the Input's in the place of any that have the same key. It is never nil.
func (l *logDir) tagsOf(sidecars []*attempts.Sidecar) map[string]string {
	values := map[string][]string{}
	for _, sidecar := range sidecars {
		for key, value := range sidecar.Tags {
			values[key] = distinct.Append(values[key], value)
		}
	}

	tags := map[string]string{}
	for key, list := range values {
		tags[key] = settings.List(list)
	}
	maps.Copy(tags, l.Tags)
	return tags
}

// addTags makes the summary's tags settings. What a server or a result said under the same key is kept beside a tag that disagrees.
// Case does not count, since Python writes True for true.
func addTags(summary *schema.Summary) {
	for _, key := range slices.Sorted(maps.Keys(summary.Tags)) {
		tag := summary.Tags[key]
		if reported, known := summary.Settings[key]; known && !strings.EqualFold(reported, tag) {
			summary.Settings["reported."+key] = reported
			note := fmt.Sprintf("the tag %s is %q, and the run itself reports %q, which is kept as reported.%[1]s", key, tag, reported)
			summary.Notes = append(summary.Notes, note)
		}
		summary.Settings[key] = tag
	}
}
