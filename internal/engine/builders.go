package engine

import (
	"slices"

	"srtscope/schema"
)

// The functions here are the words in which the tables of the engines are written.

func metric(name string) Part { return Part{Name: name, Factor: 1} }

func (p Part) with(label string, values ...string) Part {
	p.Filters = append(slices.Clone(p.Filters), Filter{Label: label, Values: values})
	return p
}

func (p Part) without(label string, values ...string) Part {
	p.Filters = append(slices.Clone(p.Filters), Filter{Label: label, Values: values, Not: true})
	return p
}

func (p Part) counting(label string, values ...string) Part {
	p.Outcome = &Filter{Label: label, Values: values}
	return p
}

func (p Part) countingAllBut(label string, values ...string) Part {
	p.Outcome = &Filter{Label: label, Values: values, Not: true}
	return p
}

func (p Part) times(factor float64) Part {
	p.Factor = factor
	return p
}

func (p Part) ifPresent() Part {
	p.Optional = true
	return p
}

func (p Part) ofEachRank() Part {
	p.EachRank = true
	return p
}

func (p Part) waitingForPlace() Part {
	p.ForPlace = true
	return p
}

func (p Part) of(engine string) Part {
	p.Engine = engine
	return p
}

func sum(parts ...Part) Source { return Source{Sum: parts} }

// sumOfAny adds up whichever of the parts are there.
func sumOfAny(parts ...Part) (s Source) {
	for _, part := range parts {
		s.Sum = append(s.Sum, part.ifPresent())
	}
	return s
}

// meanOf takes a histogram, and gives its _sum over its _count.
func meanOf(histogram Part) Source {
	total, count := histogram, histogram.times(1)
	total.Name += "_sum"
	count.Name += "_count"
	return sum(total).over(count)
}

func (s Source) over(parts ...Part) Source {
	s.Over = parts
	return s
}

// less takes away whichever of the parts are there.
func (s Source) less(parts ...Part) Source {
	s.Less = sumOfAny(parts...).Sum
	return s
}

func (s Source) onlyOnDecode() Source {
	s.OnlyRole = schema.RoleDecode
	return s
}

func (s Source) exceptOnPrefill() Source {
	s.ExceptRole = schema.RolePrefill
	return s
}

func (s Source) atLeast() Source {
	s.AtLeast = true
	return s
}

func (s Source) ofLastRank() Source {
	s.LastRank = true
	return s
}

// named returns one source for each name: the current one, then its old aliases.
func named(names ...string) (sources []Source) {
	for _, name := range names {
		sources = append(sources, sum(metric(name)))
	}
	return sources
}
