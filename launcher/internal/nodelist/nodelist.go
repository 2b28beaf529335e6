// Package nodelist expands SLURM's host lists, such as gpu[01-03,07],login1.
package nodelist

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxName is the longest host name that DNS allows.
const maxName = 253

// group is text followed by the numbers in one pair of brackets.
type group struct {
	prefix string
	ranges []numberRange
}

// numberRange is such as 01-04, whose width is 2.
type numberRange struct{ first, last, width int }

// pattern is one item of a list: a[1-2]b[3,4]c.
type pattern struct {
	groups []group
	suffix string
}

var (
	itemPattern  = regexp.MustCompile(`^(?:[\w.-]|\[[^\[\]]*\])+`)
	rangePattern = regexp.MustCompile(`^(\d{1,18})(?:-(\d{1,18}))?$`)
)

// Expand returns the nodes of list in SLURM's order. It refuses more than limit
// of them before it builds any.
func Expand(list string, limit int) ([]string, error) {
	const separators = ", \t\r\n"

	var patterns []pattern
	total := 0.0 // a product of ranges can overflow any integer
	for list = strings.TrimLeft(list, separators); list != ""; list = strings.TrimLeft(list, separators) {
		item := itemPattern.FindString(list)
		list = list[len(item):]
		if list != "" && !strings.ContainsAny(list[:1], separators) {
			return nil, fmt.Errorf("unexpected %.20q: expected names such as gpu[01-04,07]", list)
		}

		p, err := parse(item)
		if err != nil {
			return nil, err
		}
		total += p.count()
		if total > float64(limit) {
			return nil, fmt.Errorf("it has more than %d nodes: raise --max-nodes if that is right", limit)
		}
		patterns = append(patterns, p)
	}
	if len(patterns) == 0 {
		return nil, errors.New("it is empty: expected names such as gpu[01-04,07]")
	}

	var nodes []string
	for _, p := range patterns {
		nodes = append(nodes, p.expand()...)
	}
	return nodes, nil
}

func parse(item string) (pattern, error) {
	var p pattern
	length := 0
	for {
		prefix, rest, bracket := strings.Cut(item, "[")
		length += len(prefix) + 1
		if length > maxName {
			return p, fmt.Errorf("a name is longer than %d characters", maxName)
		}
		if !bracket {
			p.suffix = prefix
			return p, nil
		}

		inside, after, _ := strings.Cut(rest, "]")
		g := group{prefix: prefix}
		for text := range strings.SplitSeq(inside, ",") {
			r, ok := parseRange(text)
			if !ok {
				return p, fmt.Errorf("bad range %.40q: expected a number, or two that rise, such as 01-04", text)
			}
			g.ranges = append(g.ranges, r)
		}
		p.groups = append(p.groups, g)
		item = after
	}
}

func parseRange(text string) (numberRange, bool) {
	match := rangePattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return numberRange{}, false
	}

	first, _ := strconv.Atoi(match[1]) // the pattern admits only what fits
	last := first
	if match[2] != "" {
		last, _ = strconv.Atoi(match[2])
	}
	return numberRange{first, last, len(match[1])}, first <= last
}

func (p pattern) count() float64 {
	product := 1.0
	for _, g := range p.groups {
		sum := 0.0
		for _, r := range g.ranges {
			sum += float64(r.last-r.first) + 1
		}
		product *= sum
	}
	return product
}

// expand follows scontrol: the last group varies fastest, then the first, the second and so on.
func (p pattern) expand() []string {
	names := []string{""}
	for i, g := range p.groups {
		parts := g.expand()
		longer := make([]string, len(names)*len(parts))
		for n, name := range names {
			for k, part := range parts {
				at := k*len(names) + n
				if i == len(p.groups)-1 {
					at = n*len(parts) + k
				}
				longer[at] = name + part
			}
		}
		names = longer
	}

	for i := range names {
		names[i] += p.suffix
	}
	return names
}

func (g group) expand() (parts []string) {
	for _, r := range g.ranges {
		for n := r.first; n <= r.last; n++ {
			parts = append(parts, fmt.Sprintf("%s%0*d", g.prefix, r.width, n))
		}
	}
	return parts
}
