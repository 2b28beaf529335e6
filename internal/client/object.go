package client

import "encoding/json"

// object is a JSON object. A key that holds another type than the one asked for counts as absent.
type object map[string]json.RawMessage

func (o object) has(key string) bool {
	_, found := o[key]
	return found
}

// number returns nil if there is none.
func (o object) number(key string) *float64 {
	return decode[*float64](o[key])
}

// text returns "" if there is none.
func (o object) text(key string) string {
	return decode[string](o[key])
}

// child returns nil if there is none, which reads as an empty object.
func (o object) child(key string) object {
	return decode[object](o[key])
}

func decode[T any](data json.RawMessage) T {
	var value, absent T
	if json.Unmarshal(data, &value) != nil {
		return absent
	}
	return value
}
