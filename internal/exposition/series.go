package exposition

import (
	"slices"
	"strings"
)

// separator joins the parts of a series key. It is never part of UTF-8.
const separator = "\xff"

// seriesSet numbers an endpoint's series, whatever the order or spelling of
// their labels. One string per series keeps millions of them affordable.
type seriesSet struct {
	numbers map[string]int32
	keys    []string
}

func (s *seriesSet) number(name string, labels Labels) int32 {
	slices.SortFunc(labels, func(a, b Label) int { return strings.Compare(a.Name, b.Name) })
	parts := append(make([]string, 0, 1+2*len(labels)), name)
	for _, l := range labels {
		parts = append(parts, l.Name, l.Value)
	}
	key := strings.Join(parts, separator)
	number, ok := s.numbers[key]
	if !ok {
		number = int32(len(s.keys))
		s.numbers[key] = number
		s.keys = append(s.keys, key)
	}
	return number
}

// Name returns the metric name of a series that Parse reported.
func (c *Cache) Name(series int32) string {
	name, _, _ := strings.Cut(c.series.keys[series], separator)
	return name
}

// Labels returns the labels of a series that Parse reported, sorted by name.
func (c *Cache) Labels(series int32) Labels {
	parts := strings.Split(c.series.keys[series], separator)[1:]
	labels := make(Labels, len(parts)/2)
	for i := range labels {
		labels[i] = Label{parts[2*i], parts[2*i+1]}
	}
	return labels
}

// Family returns the family of a metric name, by the bodies parsed so far.
func (c *Cache) Family(metric string) Family { return c.families.of(metric) }
