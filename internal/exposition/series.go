package exposition

import "strings"

// Key identifies a series, whatever the order or spelling of its labels. One
// string per series keeps millions of them affordable.
type Key string

// separator joins the parts of a Key. It is never part of UTF-8.
const separator = "\xff"

// newKey takes labels that are sorted by name.
func newKey(name string, labels Labels) Key {
	parts := append(make([]string, 0, 1+2*len(labels)), name)
	for _, l := range labels {
		parts = append(parts, l.Name, l.Value)
	}
	return Key(strings.Join(parts, separator))
}

// Name returns the sample's name as sent.
func (k Key) Name() string {
	name, _, _ := strings.Cut(string(k), separator)
	return name
}

// Labels returns the labels as sent, sorted by name.
func (k Key) Labels() Labels {
	parts := strings.Split(string(k), separator)[1:]
	labels := make(Labels, len(parts)/2)
	for i := range labels {
		labels[i] = Label{parts[2*i], parts[2*i+1]}
	}
	return labels
}

// seriesSet numbers an endpoint's series.
type seriesSet struct {
	numbers map[Key]int32
	keys    []Key
}

func (s *seriesSet) number(key Key) int32 {
	number, ok := s.numbers[key]
	if !ok {
		number = int32(len(s.keys))
		s.numbers[key], s.keys = number, append(s.keys, key)
	}
	return number
}
