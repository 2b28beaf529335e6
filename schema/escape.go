package schema

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// blockBytes are looked at together.
const blockBytes = 32

// AppendEscaped appends text as the inside of a JSON string. Bytes that are not
// UTF-8 become U+FFFD.
//
// Every captured byte passes through here on the node under test, so it copies
// a block at a time. FuzzAppendEscaped holds it equal to encoding/json.
func AppendEscaped(dst, text []byte) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte(`\`))
		dst = appendWithoutBackslashes(dst, before)
		if !found {
			return dst
		}
		dst = append(dst, `\\`...)
		text = after
	}
}

func appendWithoutBackslashes(dst, text []byte) []byte {
	for len(text) > 0 {
		dst = slices.Grow(dst, len(text)+len(text)/8)
		read, written := escapeBlocks(dst[len(dst):cap(dst)], text)
		dst = dst[:len(dst)+written]
		text = text[read:]

		if len(text) > 0 {
			dst, read = appendCharacter(dst, text)
			text = text[read:]
		}
	}
	return dst
}

// shortEscapes has the escapes that metrics are full of, as little-endian pairs of bytes.
var shortEscapes = [256]uint16{'"': '\\' | '"'<<8, '\n': '\\' | 'n'<<8}

// escapeBlocks stops before a byte that is neither plain nor has a short escape, and near the end of either slice.
func escapeBlocks(out, text []byte) (read, written int) {
	for len(text)-read >= 2*blockBytes && len(out)-written >= 4*blockBytes {
		from := (*[2 * blockBytes]byte)(text[read:])
		to := (*[4 * blockBytes]byte)(out[written:])
		copyBlock(to[:], from[:])

		// Each escape moves the rest of the block one byte on. The remainders change nothing, and spare checks of bounds.
		var added uint
		special := specialBytes(from[:]) | specialBytes(from[8:])<<8 | specialBytes(from[16:])<<16 | specialBytes(from[24:])<<24
		for ; special != 0; special &= special - 1 {
			at := uint(bits.TrailingZeros64(special)) % blockBytes
			place := (at + added) % (2 * blockBytes)
			escape := shortEscapes[from[at]]
			if escape == 0 {
				return read + int(at), written + int(place)
			}
			binary.LittleEndian.PutUint16(to[place:], escape)
			copyBlock(to[place+2:], from[at+1:])
			added++
		}
		read += blockBytes
		written += blockBytes + int(added)
	}
	return read, written
}

// copyBlock goes by halves, each of which is one instruction where the whole would be a call.
func copyBlock(to, from []byte) {
	const half = blockBytes / 2
	*(*[half]byte)(to) = [half]byte(from)
	*(*[half]byte)(to[half:]) = [half]byte(from[half:])
}

// specialBytes returns a bit for each of eight bytes, which is set for a quote, a control
// character or a byte that is not ASCII. Bits after the first of that last kind mean nothing.
func specialBytes(text []byte) uint64 {
	const (
		ones   = 0x0101010101010101
		highs  = 0x8080808080808080
		gather = 0x0002040810204081 // multiplies the high bits into the last byte
	)
	word := binary.LittleEndian.Uint64(text)
	swapped := word ^ (ones * ('"' ^ ' ')) // now a quote comes right after the control characters
	plain := swapped + ones*(0x80-' '-1)   // the high bit is set for what comes after the quote
	special := (word | ^plain) & highs
	return (special * gather) >> 56
}

// appendCharacter escapes the first character of text, and returns its size.
func appendCharacter(dst, text []byte) ([]byte, int) {
	const hex = "0123456789abcdef"
	switch c := text[0]; {
	case shortEscapes[c] != 0:
		return binary.LittleEndian.AppendUint16(dst, shortEscapes[c]), 1
	case c < ' ':
		return append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf]), 1
	}
	r, size := utf8.DecodeRune(text)
	return utf8.AppendRune(dst, r), size
}
