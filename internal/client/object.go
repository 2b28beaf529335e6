package client

import (
	"strconv"
)

// object is a JSON object. A key that holds another type than the one asked for counts as absent.
// Its values are nil, bool, string, numeral, object, []any and []float64.
type object map[string]any

// numeral is a number as it was written. Times in nanoseconds have more digits than a float.
type numeral string

func (o object) has(key string) bool {
	_, found := o[key]
	return found
}

// number returns nil if there is none.
func (o object) number(key string) *float64 {
	text, _ := o[key].(numeral)
	return parseNumber(string(text))
}

// setting is number for an option, which a sweep or --metadata may have written as text.
func (o object) setting(key string) *float64 {
	if text, isText := o[key].(string); isText {
		return parseNumber(text)
	}
	return o.number(key)
}

func parseNumber(text string) *float64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return finite(number)
}

// nanoseconds returns a time with all its digits, or NoStart.
func (o object) nanoseconds(key string) int64 {
	text, _ := o[key].(numeral)
	if ns, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return ns
	}
	return secondsToNS(orNaN(o.number(key)) / 1e9)
}

// text returns "" if there is none.
func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

// flag returns false if there is none.
func (o object) flag(key string) bool {
	flag, _ := o[key].(bool)
	return flag
}

// child follows keys downwards. It returns nil if there is no such object, which reads as an empty one.
func (o object) child(keys ...string) object {
	for _, key := range keys {
		o, _ = o[key].(object)
	}
	return o
}

// items returns the first maxItems of an array.
func (o object) items(key string) []any {
	items, _ := o[key].([]any)
	return items
}

// children returns the objects among the items.
func (o object) children(key string) (children []object) {
	for _, item := range o.items(key) {
		if child, isObject := item.(object); isObject {
			children = append(children, child)
		}
	}
	return children
}
