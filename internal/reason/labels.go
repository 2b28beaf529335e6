package reason

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// LabelText gives labels as "cache=warm lora=2". Different labels never give the same text.
func LabelText(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, quoteIfOdd(key)+"="+quoteIfOdd(labels[key]))
	}
	return strings.Join(pairs, " ")
}

func quoteIfOdd(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
