package exposition

import (
	"bytes"
	"math"
)

// plainNumber parses a number that a line end follows at once, and returns its length.
func plainNumber(text []byte) (value float64, length int, ok bool) {
	if value, length, ok = shortDecimal(text); !ok {
		const longest = 32
		if length = bytes.IndexByte(text[:min(len(text), longest)], '\\'); length < 0 {
			return 0, 0, false
		}
		value, ok = parseFloat(string(text[:length]))
	}
	return value, length, ok && bytes.HasPrefix(text[length:], []byte(newline))
}

// shortDecimal parses what most values are, such as 12, 12.5 and 1.25e+07, up
// to a backslash. A float holds 15 digits and powers of ten up to 22 exactly,
// so one operation on the two is rounded just as strconv rounds.
func shortDecimal(text []byte) (value float64, length int, ok bool) {
	const maxDigits, maxExponent = 15, 22
	isDigit := func(at int) bool { return at < len(text) && text[at]-'0' <= 9 }
	mantissa, digits, exponent := int64(0), 0, 0
	for ; isDigit(length) && digits < maxDigits; length++ {
		mantissa, digits = 10*mantissa+int64(text[length]-'0'), digits+1
	}
	if length < len(text) && text[length] == '.' {
		for length++; isDigit(length) && digits < maxDigits; length++ {
			mantissa, digits, exponent = 10*mantissa+int64(text[length]-'0'), digits+1, exponent-1
		}
	}
	if isDigit(length+3) && isDigit(length+2) && text[length] == 'e' && text[length+1] == '+' {
		exponent, length = exponent+int(10*(text[length+2]-'0')+text[length+3]-'0'), length+4
	}
	switch {
	case digits == 0 || exponent > maxExponent || length == len(text) || text[length] != '\\':
		return 0, 0, false
	case exponent < 0:
		return float64(mantissa) / math.Pow10(-exponent), length, true
	}
	return float64(mantissa) * math.Pow10(exponent), length, true
}
