package exposition

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// This file is the fast path of parseFloat. It reads eight digits at a time, and rounds as strconv does.

const (
	// longestNumber is more than any float needs.
	longestNumber = 32
	// maxDigits always fit in a uint64.
	maxDigits = 19
)

// powersOfTen go up to 10^maxDigits.
var powersOfTen = func() (powers [maxDigits + 1]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// plainNumber parses a number that a line end follows at once, and returns its length.
func plainNumber(text []byte) (value float64, length int, ok bool) {
	if len(text) >= longestNumber {
		// Most values are whole, and Python spells those as 12.0.
		whole, count := leadingDigits(text)
		if count > 0 && string(text[count:count+4]) == ".0"+newline {
			return float64(int64(whole)), count + 2, true
		}
		if value, length, ok = decimal(text); ok {
			return value, length, true
		}
	}

	length = bytes.IndexByte(text[:min(len(text), longestNumber)], '\\')
	if length < 0 || !bytes.HasPrefix(text[length:], []byte(newline)) {
		return 0, 0, false
	}
	value, ok = parseFloat(string(text[:length]))
	return value, length, ok
}

// leadingDigits returns the number that the first eight bytes of text begin with, and how many digits that has.
func leadingDigits(text []byte) (number uint64, count int) {
	const eachByte = 0x0101010101010101

	digits := binary.LittleEndian.Uint64(text) ^ ('0' * eachByte)
	above9 := (digits | (digits + (0x80-10)*eachByte)) & (0x80 * eachByte)
	count = bits.TrailingZeros64(above9) / 8

	digits <<= uint(64 - 8*count) // drops the other bytes, and gives the number leading zeros
	pairs := (digits*10 + digits>>8) & 0x00ff00ff00ff00ff
	fours := (pairs*100 + pairs>>16) & 0x0000ffff0000ffff
	return (fours*10000 + fours>>32) & 0xffffffff, count
}

// moreDigits appends the digits that text begins with to a mantissa. It stops soon after there are too many.
func moreDigits(mantissa uint64, digits int, text []byte) (uint64, int) {
	for digits <= maxDigits {
		number, count := leadingDigits(text)
		mantissa = mantissa*powersOfTen[count] + number
		digits += count
		if count < 8 {
			break
		}
		text = text[8:]
	}
	return mantissa, digits
}

// decimal parses such numbers as 12, 12.5 and 1.25e+07, with a line end after them. text has at least longestNumber bytes.
func decimal(text []byte) (value float64, length int, ok bool) {
	mantissa, digits := moreDigits(0, 0, text)
	length = digits

	exponent := 0
	if text[length] == '.' {
		wholeDigits := digits
		mantissa, digits = moreDigits(mantissa, digits, text[length+1:])
		exponent = wholeDigits - digits
		length = digits + 1
	}
	if digits == 0 || digits > maxDigits {
		return 0, 0, false
	}

	if rest := text[length:]; string(rest[:3]) == "e+0" && rest[3]-'0' <= 9 {
		exponent += int(rest[3] - '0')
		length += 4
	}
	if string(text[length:length+len(newline)]) != newline {
		return 0, 0, false
	}

	if exponent < 0 {
		return quotient(mantissa, powersOfTen[-exponent]), length, true
	}
	overflow, product := bits.Mul64(mantissa, powersOfTen[exponent])
	return float64(product), length, overflow == 0
}

// quotient returns the float nearest to a/b, where b is a power of ten.
func quotient(a, b uint64) float64 {
	if a < 1<<53 { // a float holds both exactly, so only the division rounds
		return float64(int64(a)) / float64(b)
	}

	// Scaled like this, the whole quotient has 62 or 63 bits, of which a float keeps 53.
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a <<= shiftA
	whole, remainder := bits.Div64(a>>2, a<<62, b<<shiftB)
	if remainder != 0 {
		whole |= 1 // so that it is not taken for a tie
	}
	return math.Ldexp(float64(int64(whole)), shiftB-shiftA-62)
}
