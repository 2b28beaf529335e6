package exposition

import "strings"

// Key identifies a series, whatever the order or spelling of its labels. One
// string per series keeps millions of them affordable.
type Key string

// separator joins the parts of a Key. It is never part of UTF-8.
const separator = "\xff"

// newKey takes labels that are sorted by name.
func newKey(name string, labels Labels) Key {
	key := append(make([]byte, 0, 256), name...) // most fit, and are built on the stack
	for _, l := range labels {
		key = append(key, separator+l.Name+separator...)
		key = append(key, l.Value...)
	}
	return Key(key)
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
		s.numbers[key] = number
		s.keys = append(s.keys, key)
	}
	return number
}

// forget leaves the list of keys to the Bodies that have it.
func (s *seriesSet) forget() {
	clear(s.numbers)
	s.keys = nil
}
