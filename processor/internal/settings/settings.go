// Package settings merges what workers and windows say of a run into one flat, bounded map.
// The order in which they say it does not matter.
package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"srtscope/internal/client"
	"srtscope/internal/reason"
)

// maxKeys is counted before keys are given by role. A real run has about a hundred.
const maxKeys = 300

// Key names a setting.
type Key struct {
	Name string
	// Label is that of a server's series, by which the values are screened. It is "" for a result's option.
	Label  string
	Source Source
}

// Source says what a key tells of. When there are too many keys, those of the later sources go first.
type Source int

// The sources.
const (
	Run    Source = iota // the model and the client's name
	Result               // an option in a client's result
	Engine               // a label of an engine's info series
	Other                // a label of any other info series
)

// Set gathers values.
type Set struct {
	byName map[string]*setting
	// instanceLabels remembers client.NamesInstance, which is slow beside the rest of Add.
	instanceLabels map[string]bool
}

// NewSet returns an empty Set.
func NewSet() *Set {
	return &Set{byName: map[string]*setting{}, instanceLabels: map[string]bool{}}
}

// setting has the distinct values of one name.
type setting struct {
	source Source
	byRole map[string]values
}

// Add notes a value, unless it is empty or tells of an instance. role is "" if it is not known whose value it is.
func (s *Set) Add(key Key, role, text string) {
	if text == "" || s.namesInstance(key.Label) {
		return
	}

	name := client.Cut(key.Name, client.MaxSettingBytes)
	entry := s.byName[name]
	if entry == nil {
		entry = &setting{source: key.Source, byRole: map[string]values{}}
		s.byName[name] = entry
	}
	entry.source = min(entry.source, key.Source)

	if entry.byRole[role] == nil {
		entry.byRole[role] = values{}
	}
	entry.byRole[role][value{text, key.Label}] = true
}

func (s *Set) namesInstance(label string) bool {
	verdict, known := s.instanceLabels[label]
	if !known {
		verdict = client.NamesInstance(label)
		s.instanceLabels[label] = verdict
	}
	return verdict
}

// Flatten returns the settings, which are never nil, and a note if some were left out.
func (s *Set) Flatten() (settings map[string]string, notes []string) {
	names := s.namesBySource()
	if len(names) > maxKeys {
		const says = "the settings leave out %s past the limit of %d; series.parquet has every label of the servers"
		notes = append(notes, fmt.Sprintf(says, reason.HowMany(len(names)-maxKeys, "key"), maxKeys))
		names = names[:maxKeys]
	}

	// A label may be spelt like a role's key, and then the two share it.
	merged := map[string]values{}
	for _, name := range names {
		byRole := s.byName[name].byRole
		disagree := rolesDisagree(byRole)
		for role, found := range byRole {
			key := name
			if disagree && role != "" {
				key = role + "." + name
			}
			if merged[key] == nil {
				merged[key] = values{}
			}
			maps.Copy(merged[key], found)
		}
	}

	settings = map[string]string{}
	for key, found := range merged {
		settings[key] = found.String()
	}
	return settings, notes
}

func (s *Set) namesBySource() []string {
	return slices.SortedFunc(maps.Keys(s.byName), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.byName[a].source, s.byName[b].source), cmp.Compare(a, b))
	})
}

// rolesDisagree goes by the values as they are shown, so that it tells nothing of those that are withheld.
func rolesDisagree(byRole map[string]values) bool {
	if len(byRole) == 1 {
		return false
	}

	shown := map[string]bool{}
	for _, found := range byRole {
		shown[found.String()] = true
	}
	return len(shown) > 1
}
