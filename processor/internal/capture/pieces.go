package capture

import (
	"bytes"
	"io"
)

// readBuffer is small enough to stay in a core's cache.
const readBuffer = 64 << 10

// pieceReader cuts a stream into the pieces of lines, as bufio.Reader.ReadSlice does.
// It reads the middle of a long line straight into the place where that is wanted.
type pieceReader struct {
	source io.Reader
	own    [readBuffer]byte
	unread []byte // in own
	err    error  // it follows the unread bytes
}

// next returns the next piece, and whether it ends a line. The piece lies at the start of room, or is valid until the next call.
func (r *pieceReader) next(room []byte) (piece []byte, endsLine bool, err error) {
	piece = r.unread
	inRoom := false
	if len(piece) == 0 && r.err == nil {
		into := r.own[:]
		inRoom = len(room) >= readBuffer
		if inRoom {
			into = room[:readBuffer]
		}
		piece = r.read(into)
	}

	end := bytes.IndexByte(piece, '\n') + 1
	if end == 0 {
		err = r.err
		r.reset()
		return piece, false, err
	}

	r.unread = piece[end:]
	if inRoom { // the caller may hand that memory on before the next line is read
		r.unread = append(r.own[:0], r.unread...)
	}
	return piece[:end], true, nil
}

func (r *pieceReader) read(into []byte) []byte {
	var count int
	count, r.err = r.source.Read(into)
	return into[:count]
}

// startsWith reports whether the next bytes are prefix, and leaves them unread.
func (r *pieceReader) startsWith(prefix string) bool {
	for len(r.unread) < len(prefix) && r.err == nil {
		kept := copy(r.own[:], r.unread)
		r.unread = r.own[:kept+len(r.read(r.own[kept:]))]
	}
	return bytes.HasPrefix(r.unread, []byte(prefix))
}

// reset drops what has been read ahead.
func (r *pieceReader) reset() {
	r.unread = nil
	r.err = nil
}
