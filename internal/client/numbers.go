package client

import (
	"bytes"
	"math"
	"strconv"
)

// appendNumbers appends the numbers of a valid JSON array. It appends none if that holds anything else.
//
// The gaps between tokens are most of a large result, and strconv takes four times as long
// as md5sum for them. A plain decimal is parsed here, to within one unit in its last place.
func appendNumbers(numbers []float64, array []byte) []float64 {
	before := len(numbers)
	rest := array[1:]
	for {
		for rest[0] <= ' ' || rest[0] == ',' {
			rest = rest[1:]
		}
		if rest[0] == ']' {
			return numbers
		}

		number, length := plainDecimal(rest)
		if length == 0 {
			length = bytes.IndexAny(rest, ", \t\r\n]")
			var err error
			number, err = strconv.ParseFloat(string(rest[:length]), 64)
			if err != nil {
				return numbers[:before]
			}
		}
		numbers = append(numbers, number)
		rest = rest[length:]
	}
}

// plainDecimal parses digits with at most one point. length is 0 if text starts with anything else.
func plainDecimal(text []byte) (number float64, length int) {
	const (
		maxBeforeNextDigit = 1e18 // keeps the digits within 64 bits
		maxExactPower      = 22
	)

	var digits uint64
	point := -1
	for ; ; length++ {
		if digit := text[length] - '0'; digit < 10 && digits < maxBeforeNextDigit {
			digits = 10*digits + uint64(digit)
		} else if text[length] == '.' {
			point = length
		} else {
			break
		}
	}

	decimals := 0
	if point >= 0 {
		decimals = length - point - 1
	}
	if next := text[length]; decimals > maxExactPower || (next != ',' && next != ']' && next > ' ') {
		return 0, 0
	}
	return float64(digits) / math.Pow10(decimals), length
}
