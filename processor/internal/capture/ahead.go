package capture

import "io"

// Unpacking a capture takes about as long as parsing it, so the two run side by side.

const (
	// aheadPieceBytes is several records, so that handing pieces over costs little.
	aheadPieceBytes = 256 << 10
	aheadPieces     = 4
)

// aheadFrames unpacks the current frame on a goroutine of its own, which ends with the frame's last error.
// So that goroutine and the other methods never use the frames at the same time.
type aheadFrames struct {
	frames
	// Each has room for all the buffers, so no send waits. A nil buffer is yet to be made.
	free   chan []byte
	filled chan aheadPiece

	running bool
	current aheadPiece
	unread  []byte // of the current piece
}

// aheadPiece is some bytes of a frame, and the error that follows them.
type aheadPiece struct {
	bytes []byte
	err   error
}

func unpackAhead(f frames) *aheadFrames {
	a := &aheadFrames{
		frames: f,
		free:   make(chan []byte, aheadPieces),
		filled: make(chan aheadPiece, aheadPieces+1), // and for the error after close
	}
	for range aheadPieces {
		a.free <- nil
	}
	return a
}

func (a *aheadFrames) next() error {
	if err := a.frames.next(); err != nil {
		return err
	}

	a.current.err = nil
	a.running = true
	go a.unpack()
	return nil
}

func (a *aheadFrames) unpack() {
	for buffer := range a.free {
		if buffer == nil {
			buffer = make([]byte, aheadPieceBytes)
		}

		piece := aheadPiece{bytes: buffer[:0]}
		for len(piece.bytes) < cap(buffer) && piece.err == nil {
			var n int
			n, piece.err = a.frames.Read(buffer[len(piece.bytes):cap(buffer)])
			piece.bytes = buffer[:len(piece.bytes)+n]
		}

		a.filled <- piece
		if piece.err != nil {
			return
		}
	}
	a.filled <- aheadPiece{err: io.ErrClosedPipe}
}

func (a *aheadFrames) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		if !a.running {
			return 0, a.current.err
		}
		if a.current.bytes != nil {
			a.free <- a.current.bytes
		}
		a.take()
	}

	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

func (a *aheadFrames) take() {
	a.current = <-a.filled
	a.unread = a.current.bytes
	a.running = a.current.err == nil
}

func (a *aheadFrames) close() {
	close(a.free)
	for a.running {
		a.take()
	}
	a.frames.close()
}
