package schema

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// AppendEscaped appends text as the inside of a JSON string. Bytes that are not
// UTF-8 become U+FFFD.
//
// Every captured byte passes through here on the node under test, so it copies
// eight bytes at a time. FuzzAppendEscaped holds it equal to encoding/json.
func AppendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	for len(text) > 0 {
		if len(text) >= 8 {
			word := binary.LittleEndian.Uint64(text)
			dst = binary.LittleEndian.AppendUint64(dst, word)
			special := specialBytes(word)
			if special == 0 {
				text = text[8:]
				continue
			}
			plain := bits.TrailingZeros64(special) / 8
			dst, text = dst[:len(dst)-8+plain], text[plain:]
		}
		size := 1
		switch c := text[0]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, '\\', 'n')
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		case c < utf8.RuneSelf:
			dst = append(dst, c)
		default:
			var r rune
			r, size = utf8.DecodeRune(text)
			dst = utf8.AppendRune(dst, r)
		}
		text = text[size:]
	}
	return dst
}

// specialBytes sets the high bit of the first byte of word that is a quote, a
// backslash, a control character or not ASCII. Bits above it mean nothing.
func specialBytes(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return (word | (word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) & highs
}
