package metric

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const nearestListed = 5

// noMatch names the metrics that are most like a glob.
func (c catalog) noMatch(glob string) error {
	if len(c.names) == 0 {
		return errors.New("it has no metrics: no server or exporter was scraped")
	}

	if name, _, hasLabels := strings.Cut(glob, "{"); hasLabels {
		return fmt.Errorf("no metric matches %s: give the name alone, %s, and a row for each value of a label with --by LABEL", glob, name)
	}

	wanted := trigrams(glob)
	likeness := map[string]float64{}
	for _, chosen := range c.choose("*", false) {
		likeness[chosen.metric] = similarity(wanted, trigrams(chosen.metric+" "+initials(chosen.metric)))
	}

	nearest := slices.SortedFunc(maps.Keys(likeness), func(a, b string) int {
		return cmp.Or(cmp.Compare(likeness[b], likeness[a]), cmp.Compare(a, b))
	})
	nearest = nearest[:min(len(nearest), nearestListed)]
	return fmt.Errorf("no metric matches %s; the nearest are %s. A * stands for any text, and '*' shows all",
		glob, strings.Join(nearest, ", "))
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("_:.-*? ", r) })
}

// initials lets ttft find time_to_first_token.
func initials(name string) string {
	var letters []byte
	for _, word := range words(name) {
		letters = append(letters, word[0])
	}
	return string(letters)
}

// trigrams returns every three letters in a row of each word, so that neither a slip nor the order of words counts much.
func trigrams(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words(text) {
		padded := " " + word + " "
		for i := range len(padded) - 2 {
			set[padded[i:i+3]] = true
		}
	}
	return set
}

// similarity returns the Dice coefficient of two sets, from 0 to 1.
func similarity(a, b map[string]bool) float64 {
	var both float64
	for item := range a {
		if b[item] {
			both++
		}
	}
	return 2 * both / float64(max(len(a)+len(b), 1))
}
