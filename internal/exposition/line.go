// Package exposition parses the Prometheus and OpenMetrics text formats line by
// line, so that a bad line costs only itself.
//
// expfmt is the authority on names and labels, and tests hold this package equal
// to it. It cannot do the work itself: it stops at the first repeated HELP, CRLF or
// exemplar, it rewrites le and quantile, and its time is quadratic in a line's labels.
package exposition

import (
	"bytes"
	"iter"
	"math"
	"strconv"
	"strings"
)

// Label is one label of a series.
type Label struct{ Name, Value string }

// Labels are the labels of a series.
type Labels []Label

// Get returns the value of the named label, or "".
func (ls Labels) Get(name string) string {
	for _, l := range ls {
		if l.Name == name {
			return l.Value
		}
	}
	return ""
}

// Sample is one sample line.
type Sample struct {
	Name   string
	Labels Labels // sorted by name
	Value  float64
}

// blanks may surround a line: the last is a byte order mark.
const blanks = " \t\r\n\ufeff"

// SampleLines yields the lines of body that are neither blank nor comments.
// They share body's memory.
func SampleLines(body []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(body) {
			line = bytes.Trim(line, blanks)
			if len(line) > 0 && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

// ParseSample parses one sample line. Its own timestamp and exemplar are dropped.
func ParseSample(line string) (Sample, bool) {
	series, rest := splitSample(strings.Trim(line, blanks))
	value, ok := parseValue(rest)
	if !ok {
		return Sample{}, false
	}
	name, labels, ok := parseSeries(series)
	return Sample{Name: name, Labels: labels, Value: value}, ok
}

// splitSample cuts a line after its labels, or after its name if it has none.
func splitSample(line string) (series, rest string) {
	end := strings.IndexAny(line, "{ \t")
	if end < 0 {
		return line, ""
	}
	if !strings.HasPrefix(strings.TrimLeft(line[end:], " \t"), "{") {
		return line[:end], line[end:]
	}

	quoted := false
	for i := end; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '}' && !quoted:
			return line[:i+1], line[i+1:]
		}
	}
	return line, ""
}

// parseValue parses what follows a series: a value, then perhaps a timestamp
// and an exemplar.
func parseValue(rest string) (float64, bool) {
	rest, _, _ = strings.Cut(strings.TrimRight(rest, blanks), " #")
	fields := strings.Fields(rest)
	if len(fields) == 2 {
		if _, ok := parseFloat(fields[1]); !ok {
			return 0, false
		}
	} else if len(fields) != 1 {
		return 0, false
	}
	return parseFloat(fields[0])
}

func parseFloat(text string) (float64, bool) {
	for i := range len(text) {
		if c := text[i]; c == '_' || c == 'x' || c == 'X' { // Go's own spellings, which expfmt refuses too
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil && strings.EqualFold(text, "-nan") { // C's printf
		return math.NaN(), true
	}
	return value, err == nil
}
