package client

import (
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// What is kept of a run outside its requests. No client's summary comes near these.
const (
	maxItems     = 100 // of an array
	maxKeptBytes = 8 << 20
	// keptOverhead is about what a value takes in memory, beside its text.
	keptOverhead = 64
)

// decoder reads JSON token by token, and keeps only a bounded part of it.
type decoder struct {
	*jsontext.Decoder

	keptBytes int
	numbers   []float64 // reused
}

func newDecoder(r io.Reader) *decoder {
	return &decoder{Decoder: jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
}

// eachKey reads an object, and skips a value of any other type. visit must read the key's value.
func (d *decoder) eachKey(visit func(key string) error) error {
	return d.eachWithin('{', '}', func(int) error {
		key, err := d.ReadToken()
		if err != nil {
			return err
		}
		return visit(key.String())
	})
}

// eachItem reads an array, and skips a value of any other type. visit must read the item.
func (d *decoder) eachItem(visit func(place int) error) error {
	return d.eachWithin('[', ']', visit)
}

func (d *decoder) eachWithin(opening, closing jsontext.Kind, visit func(place int) error) error {
	if d.PeekKind() != opening {
		return d.SkipValue()
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}

	for place := 0; d.PeekKind() != closing; place++ {
		if err := visit(place); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

// readValue reads any value. Once the bound is reached, arrays and objects read as null.
func (d *decoder) readValue() (any, error) {
	d.keptBytes += keptOverhead
	kind := d.PeekKind()

	switch {
	case kind != '{' && kind != '[':
		return d.readScalar()
	case d.keptBytes > maxKeptBytes:
		return nil, d.SkipValue()
	case kind == '{':
		return d.readObject()
	}
	return d.readArray()
}

func (d *decoder) readScalar() (any, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}

	switch token.Kind() {
	case '"':
		text := token.String()
		d.keptBytes += len(text)
		return text, nil
	case '0':
		return numeral(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

// readObject reads an object. A value of any other type gives an empty one.
func (d *decoder) readObject() (object, error) {
	o := object{}
	return o, d.eachKey(func(key string) error {
		if d.keptBytes > maxKeptBytes {
			return d.SkipValue()
		}
		return d.keep(o, key)
	})
}

// keep reads a key's value into o. The keys of a run itself have twice the room, so that what lies below them cannot crowd them out.
func (d *decoder) keep(o object, key string) error {
	if d.keptBytes > 2*maxKeptBytes {
		return d.SkipValue()
	}
	d.keptBytes += len(key)

	var err error
	o[key], err = d.readValue()
	return err
}

func (d *decoder) readArray() ([]any, error) {
	items := []any{}
	err := d.eachItem(func(place int) error {
		if place >= maxItems || d.keptBytes > maxKeptBytes {
			return d.SkipValue()
		}
		item, err := d.readValue()
		items = append(items, item)
		return err
	})
	return items, err
}

// readItem reads an object that is dropped before the next, and so does not count against the bound.
func (d *decoder) readItem() (object, error) {
	before := d.keptBytes
	d.keptBytes = 0
	o, err := d.readObject()
	d.keptBytes = before
	return o, err
}

// readNumber reads a number. A value of any other type gives NaN.
func (d *decoder) readNumber() (float64, error) {
	if d.PeekKind() != '0' {
		return math.NaN(), d.SkipValue()
	}
	text, err := d.ReadValue()
	if err != nil {
		return math.NaN(), err
	}

	number, err := strconv.ParseFloat(string(text), 64)
	if err != nil { // it is out of range
		return math.NaN(), nil
	}
	return number, nil
}

// readText reads a string. A value of any other type gives "".
func (d *decoder) readText() (string, error) {
	if d.PeekKind() != '"' {
		return "", d.SkipValue()
	}
	token, err := d.ReadToken()
	if err != nil {
		return "", err
	}
	return token.String(), nil
}

// readGaps reads an array of numbers, which are valid until the next call. Anything else gives none.
func (d *decoder) readGaps() ([]float64, error) {
	if d.PeekKind() != '[' {
		return nil, d.SkipValue()
	}
	text, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	d.numbers = appendNumbers(d.numbers[:0], text)
	return d.numbers, nil
}

// skipItems skips an array whose items are each small. That is faster than token by token.
func (d *decoder) skipItems() error {
	return d.eachItem(func(int) error {
		_, err := d.ReadValue()
		return err
	})
}
