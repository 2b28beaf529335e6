package capture

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"srtscope/schema"
)

const (
	// tailChunk is how much of a plain file is read at a time.
	tailChunk = 64 << 10
	// maxJunkBytes is how much that cannot be a line is passed over.
	maxJunkBytes = 1 << 20
)

// Why a Tail ends before the start of its file.
var (
	// ErrNoTail means that the file is too large to unpack from its start, and has no other place to start from.
	ErrNoTail = errors.New("it is compressed in one piece, and too large to unpack for a look at its end")
	ErrJunk   = errors.New("it ends in bytes that are no records")
)

// ErrLeftOut means that a Tail lacks the lines of compressed data that is damaged, or that would take too much memory.
var ErrLeftOut = errors.New("compressed data there cannot be unpacked: srt-process DIR reads what it can, and names any damage")

// piece is a stretch of a file's text.
type piece struct {
	text []byte
	// severed means that text was lost between it and the piece after it.
	severed bool
}

// Tail gives the lines of a file from the last to the first. It reads little more than the lines that it gives.
type Tail struct {
	// previous returns the piece before the last one that it gave, or io.EOF.
	previous func() (piece, error)
	lineEnd  string
	frames   *framesBackward // nil unless the file is zstd

	unread []byte   // of the current piece
	parts  [][]byte // of the line that is being gathered, from its end
	size   int      // of those
	whole  bool     // that line has its line end
	junk   int
	err    error
}

// NewTail takes a file as long as it is now. A long line is junk unless it has lineEnd before its line end.
func NewTail(file *io.SectionReader, compression, lineEnd string) *Tail {
	t := &Tail{lineEnd: lineEnd}
	switch compression {
	case schema.Zstd:
		t.frames = newFramesBackward(file)
		t.previous = t.frames.previous
	case schema.Gzip:
		t.previous = wholeGzip(file)
	default:
		t.previous = chunksBackward(file)
	}
	return t
}

// LeftOut returns ErrLeftOut if lines may be missing among, or after, those that were given so far.
func (t *Tail) LeftOut() error {
	if t.frames != nil && t.frames.leftOut {
		return ErrLeftOut
	}
	return nil
}

func chunksBackward(file *io.SectionReader) func() (piece, error) {
	end := file.Size()
	return func() (piece, error) {
		if end == 0 {
			return piece{}, io.EOF
		}

		text := make([]byte, min(end, tailChunk))
		end -= int64(len(text))
		_, err := file.ReadAt(text, end)
		return piece{text: text}, err
	}
}

// Previous returns the line before the last one that it gave, trimmed and not blank, or io.EOF.
// A line that is not whole lacks its line end, and so may be torn. The caller may keep the line.
func (t *Tail) Previous() (line []byte, whole bool, err error) {
	for t.err == nil {
		line, whole = t.gather()
		if trimmed := bytes.Trim(line, " \t\r\ufeff"); len(trimmed) > 0 {
			return trimmed, whole, nil
		}
		t.junk += len(line) + 1
	}
	return nil, false, t.err
}

// gather reads up to the start of a line.
func (t *Tail) gather() (line []byte, whole bool) {
	for {
		// A hole, or a block that a crash left unwritten, reads as zeros. They end a line too.
		newline := bytes.LastIndexByte(t.unread, '\n')
		start := newline + 1
		if bytes.IndexByte(t.unread[start:], 0) >= 0 {
			start += bytes.LastIndexByte(t.unread[start:], 0) + 1
		}
		t.add(t.unread[start:])

		switch {
		case t.junk > maxJunkBytes || t.size > DefaultMaxLine:
			t.err = ErrJunk
			return nil, false
		case start > newline+1:
			before := bytes.TrimRight(t.unread[:start], "\x00")
			t.junk += start - len(before)
			t.unread = before
			return t.take(false)
		case start > 0:
			t.unread = t.unread[:newline]
			return t.take(true)
		}

		p, err := t.previous()
		t.unread = p.text
		t.err = err
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, false
		}
		if err != nil || p.severed {
			return t.take(false)
		}
	}
}

func (t *Tail) add(part []byte) {
	if len(part) == 0 {
		return
	}
	t.parts = append(t.parts, part)
	t.size += len(part)

	if t.whole && !bytes.HasSuffix(bytes.TrimRight(t.parts[0], " \t\r"), []byte(t.lineEnd)) {
		t.junk += len(part)
	}
}

// take returns the line that has been gathered. beforeIsWhole says whether a line end precedes it.
func (t *Tail) take(beforeIsWhole bool) (line []byte, whole bool) {
	if len(t.parts) == 1 {
		line = t.parts[0]
	} else {
		slices.Reverse(t.parts)
		line = bytes.Join(t.parts, nil)
	}
	whole = t.whole

	t.parts = nil
	t.size = 0
	t.whole = beforeIsWhole
	return line, whole
}
