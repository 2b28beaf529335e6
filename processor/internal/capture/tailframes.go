package capture

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// The largest frame that a Tail unpacks. The sidecar ends one after a few MB, or after a record that is larger.
const (
	maxTailFrameBytes = 16 << 20
	maxTailTextBytes  = 128 << 20
)

// framesBackward unpacks the frames of a zstd file from the last to the first. It leaves out those that fail.
type framesBackward struct {
	file   *io.SectionReader
	frames *zstdFrames
	buffer []byte

	// packed ends where the last frame that was unpacked begins.
	packed   []byte
	offset   int64 // of packed in the file
	searched int   // bytes at its end in which no frame begins

	texts   [][]byte // of the current frame, and not yet given
	severed bool
	leftOut bool
	wasted  int // bytes that were read or unpacked for frames that failed
}

func newFramesBackward(file *io.SectionReader) *framesBackward {
	// Only wrong options fail. With these it starts no goroutine, and needs no close.
	frames, _ := openZstd(nil, maxTailTextBytes)
	return &framesBackward{file: file, frames: frames, buffer: make([]byte, tailChunk), offset: file.Size()}
}

func (b *framesBackward) previous() (piece, error) {
	for len(b.texts) == 0 {
		if err := b.unpackPrevious(); err != nil {
			return piece{}, err
		}
	}

	last := len(b.texts) - 1
	p := piece{text: b.texts[last], severed: b.severed}
	b.texts = slices.Delete(b.texts, last, last+1)
	b.severed = false
	return p, nil
}

func (b *framesBackward) unpackPrevious() error {
	start, err := b.findLastStart()
	if err != nil {
		return err
	}
	frame := b.packed[start:]
	b.packed = b.packed[:start]
	b.searched = 0

	b.frames.file.Reset(bytes.NewReader(frame))
	u, err := unpackAll(b.frames, b.buffer)
	if err != nil {
		return err
	}
	b.texts = u.texts
	b.severed = b.severed || !u.reachesEnd
	b.leftOut = b.leftOut || u.failed()

	if len(u.texts) == 0 {
		b.wasted += max(len(frame), u.size, tailChunk)
	}
	if b.wasted > maxTailFrameBytes {
		return ErrJunk
	}
	return nil
}

// findLastStart returns a place in packed. The start of the file counts as that of a frame.
func (b *framesBackward) findLastStart() (int, error) {
	sign := b.frames.file.sign
	for {
		end := min(len(b.packed)-b.searched+len(zstdMagic)-1, len(b.packed))
		for at := bytes.LastIndex(b.packed[:end], sign.magic); at >= 0; at = bytes.LastIndex(b.packed[:at], sign.magic) {
			if sign.begins(b.packed[at:]) {
				return at, nil
			}
		}
		b.searched = len(b.packed)

		switch {
		case b.offset == 0 && len(b.packed) == 0:
			return 0, io.EOF
		case b.offset == 0:
			return 0, nil
		case len(b.packed) >= maxTailFrameBytes:
			return 0, ErrNoTail
		}
		if err := b.readMore(); err != nil {
			return 0, err
		}
	}
}

// readMore doubles packed, so that copying it takes linear time.
func (b *framesBackward) readMore() error {
	count := min(max(len(b.packed), tailChunk), maxTailFrameBytes-len(b.packed))
	count = int(min(int64(count), b.offset))
	b.offset -= int64(count)

	longer := make([]byte, count+len(b.packed))
	copy(longer[count:], b.packed)
	b.packed = longer
	_, err := b.file.ReadAt(longer[:count], b.offset)
	return err
}

// wholeGzip unpacks a small file from its start.
func wholeGzip(file *io.SectionReader) func() (piece, error) {
	var rest *unpacked
	return func() (piece, error) {
		if file.Size() > maxTailFrameBytes {
			return piece{}, ErrNoTail
		}
		if rest == nil {
			u, err := unpackAll(openGzip(file), make([]byte, tailChunk))
			if err != nil {
				return piece{}, err
			}
			if u.failed() {
				return piece{}, ErrLeftOut
			}
			rest = &u
		}

		if len(rest.texts) == 0 {
			return piece{}, io.EOF
		}
		last := len(rest.texts) - 1
		p := piece{text: rest.texts[last]}
		rest.texts = rest.texts[:last]
		return p, nil
	}
}

// unpacked is the text of some frames, up to the first that fails.
type unpacked struct {
	texts      [][]byte
	size       int // with that of a frame that failed
	reachesEnd bool
	cutShort   bool // the last frame is open, and is trusted
}

func (u unpacked) failed() bool { return !u.reachesEnd && !u.cutShort }

func unpackAll(frames frames, buffer []byte) (u unpacked, err error) {
	for {
		if err := frames.next(); err != nil {
			u.reachesEnd = errors.Is(err, io.EOF)
			u.cutShort = errors.Is(err, errCutShort)
			return u, nil
		}

		sound := len(u.texts)
		switch err := u.addFrame(frames, buffer); {
		case errors.Is(err, io.EOF):
		case errors.Is(err, errCutShort):
			u.cutShort = true
			return u, nil
		case errors.Is(err, ErrNoTail), isOfDisk(err):
			return u, err
		default:
			u.texts = u.texts[:sound]
			return u, nil
		}
	}
}

// addFrame returns the error that ended the frame, which is io.EOF for a sound one.
func (u *unpacked) addFrame(frame io.Reader, buffer []byte) error {
	for u.size <= maxTailTextBytes {
		n, err := frame.Read(buffer)
		if n > 0 {
			u.texts = append(u.texts, bytes.Clone(buffer[:n]))
			u.size += n
		}
		if err != nil {
			return err
		}
	}
	return ErrNoTail
}
