package settings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/client"
)

// The bounds of one key's list. With maxKeys, they keep the settings to a few hundred kilobytes for each role.
const (
	maxValues    = 32
	maxListBytes = 1024
)

// separator stands between the values of one key. A comma is common within a value.
const separator = " | "

// value is a text as it was given, and the label that gave it, if one did.
type value struct{ text, label string }

type values map[value]bool

// String screens and lists the values: numbers by their size, and then texts.
func (found values) String() string {
	all := slices.SortedFunc(maps.Keys(found), func(a, b value) int {
		return cmp.Or(strings.Compare(a.text, b.text), strings.Compare(a.label, b.label))
	})

	var texts []string
	for _, v := range all[:min(len(all), maxValues)] {
		texts = append(texts, client.Screen(v.label, v.text))
	}

	list := client.Cut(List(texts), maxListBytes)
	if len(all) > maxValues {
		list += fmt.Sprintf("%s... (cut: %d more)", separator, len(all)-maxValues)
	}
	return list
}

// List gives each of some texts once: numbers by their size, and then the others.
func List(texts []string) string {
	sorted := slices.SortedFunc(slices.Values(texts), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizeOf(a), sizeOf(b)), strings.Compare(a, b))
	})
	return strings.Join(slices.Compact(sorted), separator)
}

// sizeOf puts a text after every number.
func sizeOf(text string) float64 {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number
	}
	return math.Inf(1)
}
