package cli

import (
	"slices"

	"srtscope/schema"
)

// SortedSettings orders the settings that differ by how likely each is to explain a change:
// the user's tags, then those with several values, and last those that merely went unrecorded.
func SortedSettings(settings []schema.DifferingSetting) []schema.DifferingSetting {
	var tags, others, unrecorded []schema.DifferingSetting
	for _, setting := range settings {
		switch {
		case setting.IsTag:
			tags = append(tags, setting)
		case MerelyUnrecorded(setting):
			unrecorded = append(unrecorded, setting)
		default:
			others = append(others, setting)
		}
	}
	return slices.Concat(tags, others, unrecorded)
}

// MerelyUnrecorded reports whether a setting differs only in that some configurations did not record it.
// That never holds for a tag, which the user left out on purpose.
func MerelyUnrecorded(setting schema.DifferingSetting) bool {
	recorded := map[string]bool{}
	for _, value := range setting.Values {
		if value != nil {
			recorded[*value] = true
		}
	}
	return !setting.IsTag && len(recorded) < 2
}
