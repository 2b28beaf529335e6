package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Pairs reads the values of a repeatable flag, each KEY=VALUE. It leaves out each one that has a problem.
func Pairs(flag, example string, values []string) (pairs map[string]string, problems []error) {
	pairs = map[string]string{}
	for _, pair := range values {
		key, value, found := strings.Cut(pair, "=")
		earlier, given := pairs[key]

		switch {
		case !found || key == "":
			problems = append(problems, fmt.Errorf("%s %q: expected KEY=VALUE, such as %s", flag, pair, example))
		case given && earlier != value:
			problems = append(problems, fmt.Errorf("%s %q: %q is %q already: give each key once", flag, pair, key, earlier))
		default:
			pairs[key] = value
		}
	}
	return pairs, problems
}

// Tags is Pairs for --tag.
func Tags(values []string) (tags map[string]string, problems []error) {
	var texts []string
	for _, pair := range values {
		if utf8.ValidString(pair) {
			texts = append(texts, pair)
		} else {
			problems = append(problems, fmt.Errorf("--tag %q: expected text in UTF-8", pair))
		}
	}

	tags, others := Pairs("--tag", "max_num_seqs=32", texts)
	return tags, append(problems, others...)
}
