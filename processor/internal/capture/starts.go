package capture

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// minProof is how much text a frame must begin with to be told from a magic number that occurs by chance.
const minProof = 32

// startSign says how the start of a frame is found without the frames before it.
type startSign struct {
	magic []byte
	// reach is the most bytes that unpack needs.
	reach int
	// unpack returns the first text of the frame that packed begins with, or nil. It is valid until the next call.
	unpack func(packed []byte) []byte
}

// begins reports whether a frame begins at the magic number that packed begins with. It looks no
// further than the next one, so that a file full of them takes linear time.
func (s startSign) begins(packed []byte) bool {
	packed = packed[:min(len(packed), s.reach)]
	if next := bytes.Index(packed[1:], s.magic); next >= 0 {
		packed = packed[:1+next]
	}

	text := s.unpack(packed)
	return len(text) >= minProof && !slices.ContainsFunc(text, isNoText)
}

// isNoText reports whether no file of JSON lines can hold a byte.
func isNoText(b byte) bool { return b < ' ' && b != '\n' && b != '\r' && b != '\t' }

// packedFile reads a compressed file forward only, and can look ahead for the start of a frame.
type packedFile struct {
	*bufio.Reader
	sign startSign
}

// newPackedFile takes the most bytes that findStart will be asked to search.
func newPackedFile(file io.Reader, sign startSign, maxSearch int) packedFile {
	return packedFile{Reader: bufio.NewReaderSize(file, maxSearch+sign.reach), sign: sign}
}

// peek returns fewer bytes than it is asked for only at the file's end.
func (f packedFile) peek(count int) ([]byte, error) {
	ahead, err := f.Peek(count)
	if errors.Is(err, io.EOF) {
		return ahead, nil
	}
	return ahead, err
}

// findStart returns how far ahead the next frame begins, or -1 if none does within count bytes.
func (f packedFile) findStart(count int) (int, error) {
	for at := 0; ; at++ {
		ahead, err := f.peek(count + len(f.sign.magic) - 1)
		if err != nil {
			return -1, err
		}
		found := bytes.Index(ahead[at:], f.sign.magic)
		if found < 0 {
			return -1, nil
		}
		at += found

		if ahead, err = f.peek(at + f.sign.reach); err != nil {
			return -1, err
		}
		if f.sign.begins(ahead[at:]) {
			return at, nil
		}
	}
}

// skipToStart moves to the next frame, but by no more than limit. It returns io.EOF if the file ends first.
func (f packedFile) skipToStart(limit int64) error {
	for limit > 0 {
		count := int(min(limit, readBuffer))
		at, err := f.findStart(count)
		if err != nil {
			return err
		}
		if at >= 0 {
			_, err := f.Discard(at)
			return err
		}

		if _, err := f.Discard(count); err != nil {
			return err
		}
		limit -= int64(count)
	}
	return nil
}
