package exposition

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/common/model"
)

// parseSeries parses a name and its labels, which it sorts. FuzzSeriesEqualsExpfmt holds it to expfmt's grammar.
func parseSeries(series string) (name string, labels Labels, ok bool) {
	rest := skipBlanks(series)
	if !strings.HasPrefix(rest, "{") {
		if name, rest, ok = cutName(rest, true); !ok {
			return "", nil, false
		}
	}
	if rest == "" {
		return name, nil, true
	}

	if name, labels, ok = parseBraces(rest, name); !ok {
		return "", nil, false
	}

	slices.SortFunc(labels, func(a, b Label) int { return strings.Compare(a.Name, b.Name) })
	for i, l := range labels {
		repeated := i > 0 && l.Name == labels[i-1].Name
		if repeated || l.Name == model.MetricNameLabel {
			return "", nil, false
		}
	}
	return name, labels, true
}

// parseBraces parses the labels of a series. If no name stood before them, it must stand among them.
func parseBraces(text, nameBefore string) (name string, labels Labels, ok bool) {
	rest, ok := cutMark(text, "{")
	if !ok {
		return "", nil, false
	}

	name = nameBefore
	for more := true; more && !strings.HasPrefix(rest, "}"); rest, more = cutMark(rest, ",") {
		var l Label
		if l.Name, rest, ok = cutName(rest, false); !ok {
			return "", nil, false
		}

		var hasValue bool
		if rest, hasValue = cutMark(rest, "="); !hasValue && name == "" {
			name = l.Name
			continue
		}
		if l.Value, rest, ok = cutQuoted(rest); !ok || !hasValue {
			return "", nil, false
		}
		labels = append(labels, l)
	}

	rest, ok = cutMark(rest, "}")
	return name, labels, ok && rest == "" && name != ""
}

// cutName cuts off a name and the blanks after it. A name is plain, or quoted, or a plain part and then a quoted one.
func cutName(text string, ofMetric bool) (name, rest string, ok bool) {
	end := 0
	for ; end < len(text); end++ {
		c := text[end]
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || (c == ':' && ofMetric)
		digit := '0' <= c && c <= '9'
		if !letter && (!digit || end == 0) {
			break
		}
	}
	name, rest = text[:end], text[end:]
	if !strings.HasPrefix(rest, `"`) {
		return name, skipBlanks(rest), name != ""
	}

	quoted, rest, ok := cutQuoted(rest)
	name += quoted
	return name, rest, ok && name != ""
}

// cutQuoted cuts off a string in quotes and the blanks after it, and undoes its escapes.
func cutQuoted(text string) (value, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}

	hasEscapes := false
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
			if i == len(text) || strings.IndexByte(`\n"`, text[i]) < 0 {
				return "", "", false
			}
			hasEscapes = true
		case '"':
			value = text[1:i]
			if hasEscapes {
				value = textUnescaper.Replace(value)
			}
			return value, skipBlanks(text[i+1:]), utf8.ValidString(value)
		}
	}
	return "", "", false
}

// cutMark cuts off a mark and the blanks after it. It returns text as it is if that starts otherwise.
func cutMark(text, mark string) (rest string, found bool) {
	rest, found = strings.CutPrefix(text, mark)
	if found {
		rest = skipBlanks(rest)
	}
	return rest, found
}

func skipBlanks(text string) string { return strings.TrimLeft(text, " \t") }
