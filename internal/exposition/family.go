package exposition

import (
	"slices"
	"strings"
)

// Family is what the TYPE and HELP lines say about a sample's name.
type Family struct {
	Name string
	Type string
	Help string
}

const untyped = "untyped"

// suffixTypes lists the types of family in which a sample's name may have each suffix.
var suffixTypes = map[string][]string{
	"_total":   {"counter"},
	"_bucket":  {"histogram", "gaugehistogram"},
	"_sum":     {"histogram", "summary"},
	"_count":   {"histogram", "summary"},
	"_gsum":    {"gaugehistogram"},
	"_gcount":  {"gaugehistogram"},
	"_info":    {"info"},
	"_created": {"counter", "histogram", "summary"},
}

var (
	knownTypes    = []string{"counter", "gauge", "histogram", "summary", "gaugehistogram", "info", "stateset"}
	textUnescaper = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\"`, `"`)
)

// families holds an endpoint's declarations by name. The first of each kind wins.
type families map[string]Family

// declare notes a comment line, if it is a TYPE or a HELP.
func (fs families) declare(comment string) {
	keyword, rest := cutField(comment[1:])
	name, text := cutField(rest)
	name = strings.Trim(name, `"`)

	f := fs[name]
	switch {
	case keyword == "TYPE" && f.Type == "" && slices.Contains(knownTypes, strings.ToLower(text)):
		f.Type = strings.ToLower(text)
	case keyword == "HELP" && f.Help == "":
		f.Help = textUnescaper.Replace(text)
	default:
		return
	}

	f.Name = name
	fs[name] = f
}

func (fs families) of(metric string) Family {
	own := fs[metric]
	if own.Type != "" {
		return own
	}

	if cut := strings.LastIndexByte(metric, '_'); cut >= 0 {
		f := fs[metric[:cut]]
		suffix := metric[cut:]
		if slices.Contains(suffixTypes[suffix], f.Type) {
			if suffix == "_created" {
				f.Type = "gauge" // a time of birth, which must never be added up
			}
			return f
		}
	}
	return Family{Name: metric, Type: untyped, Help: own.Help}
}

func cutField(text string) (field, rest string) {
	text = strings.TrimLeft(text, " \t")
	end := strings.IndexAny(text, " \t")
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimLeft(text[end:], " \t")
}
