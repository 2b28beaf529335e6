package capture

import (
	"bytes"
	"slices"
)

// lineBuffer gathers the pieces of a line. One that passes the limit takes no more memory than the limit.
type lineBuffer struct {
	limit int
	size  int // of the line so far

	bytes []byte
	// overflow has the pieces that bytes had no room for. Growing a slice for each would leave
	// several times the limit as garbage, so they are joined only once the line is known to fit.
	overflow [][]byte
}

func (b *lineBuffer) reset() {
	b.size = 0
	b.bytes = b.bytes[:0]
	b.overflow = nil
}

// room returns the memory in which the line goes on, if it has any. A piece that is read into it needs no copying.
func (b *lineBuffer) room() []byte {
	if b.size != len(b.bytes) {
		return nil
	}
	return b.bytes[b.size:cap(b.bytes)]
}

func (b *lineBuffer) add(piece []byte) {
	room := b.room()
	b.size += len(piece)

	switch {
	case b.size > b.limit:
		b.overflow = nil
	case len(piece) > 0 && len(room) > 0 && &piece[0] == &room[0]: // it was read into its place
		b.bytes = b.bytes[:b.size]
	case b.size <= cap(b.bytes):
		b.bytes = append(b.bytes, piece...)
	default:
		b.overflow = append(b.overflow, bytes.Clone(piece))
	}
}

// line returns the whole line, which is valid until reset.
func (b *lineBuffer) line() (line []byte, fits bool) {
	if b.size > b.limit {
		return nil, false
	}
	if b.overflow == nil {
		return b.bytes, true
	}

	b.bytes = slices.Grow(b.bytes, b.size-len(b.bytes)+readBuffer) // so that the next such line has room to its end
	for _, piece := range b.overflow {
		b.bytes = append(b.bytes, piece...)
	}
	b.overflow = nil
	return b.bytes, true
}
