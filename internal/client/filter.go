package client

import (
	"bytes"

	"golang.org/x/text/transform"
)

// maxTextBytes is how much of a string the decoder sees. A reply may be of any length, and it would hold each whole.
const maxTextBytes = 64 << 10

// NullNonFinite replaces the NaN and Infinity that Python writes into JSON by null.
func NullNonFinite(data []byte) []byte {
	filtered, _, _ := transform.Bytes(&pythonFilter{maxText: len(data)}, data) // the filter never fails
	return filtered
}

// pythonFilter makes JSON of what Python writes: outside strings, NaN and Infinity become null. It also cuts long strings.
type pythonFilter struct {
	maxText int

	quoted  bool
	textLen int // of the current string so far
}

var nonFinite = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

// longestToken is that of nonFinite, and longer than any escape.
const longestToken = len("-Infinity")

// Reset implements transform.Transformer.
func (f *pythonFilter) Reset() { *f = pythonFilter{maxText: f.maxText} }

// Transform implements transform.Transformer.
func (f *pythonFilter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		if len(rest) < longestToken && !atEOF {
			return written, read, transform.ErrShortSrc
		}
		room := len(dst) - written
		if room < longestToken {
			return written, read, transform.ErrShortDst
		}

		step := f.outside
		if f.quoted {
			step = f.inside
		}
		taken, output := step(rest[:min(len(rest), room)])
		written += copy(dst[written:], output)
		read += taken
	}
	return written, read, nil
}

// outside takes the next word of nonFinite, or else the bytes up to the next one or the next string.
func (f *pythonFilter) outside(data []byte) (taken int, output []byte) {
	for _, word := range nonFinite {
		if bytes.HasPrefix(data, word) {
			return len(word), []byte("null")
		}
	}

	if quote := bytes.IndexByte(data, '"'); quote >= 0 {
		data = data[:quote+1]
	}
	data = upTo('N', data)
	data = upTo('I', data)

	if last := len(data) - 1; data[last] == '"' {
		f.quoted = true
		f.textLen = 0
	} else if data[last] == '-' && last > 0 { // it may start -Infinity
		data = data[:last]
	}
	return len(data), data
}

// upTo cuts data before the first c that is not its first byte.
func upTo(c byte, data []byte) []byte {
	if i := bytes.IndexByte(data[1:], c); i >= 0 {
		return data[:1+i]
	}
	return data
}

// inside takes the closing quote, one escape, or the bytes up to either.
func (f *pythonFilter) inside(data []byte) (taken int, output []byte) {
	switch {
	case data[0] == '"':
		f.quoted = false
		return 1, data[:1]
	case bytes.HasPrefix(data, []byte(`\u`)):
		data = upTo('"', data[:min(len(data), len(`\u0000`))])
	case data[0] == '\\':
		data = data[:min(len(data), len(`\n`))]
	default:
		data = upTo('"', upTo('\\', data[:min(len(data), 256)])) // bounded, so that many escapes cost no more than few
	}

	if f.textLen > f.maxText {
		return len(data), nil
	}
	f.textLen += len(data)
	return len(data), data
}
