package capture

import (
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"srtscope/schema"
)

// frames unpacks a file one frame at a time. A frame is what one checksum covers: a
// member of gzip, or a frame of zstd. Read gives io.EOF at the end of a sound one.
type frames interface {
	io.Reader
	// next moves to the next frame, or returns io.EOF. It precedes the first Read.
	next() error
	// skipDamage follows an error. It moves to where next finds a frame again, or returns io.EOF.
	skipDamage() error
	// hasChecksum reports whether the current frame has one.
	hasChecksum() bool
	close()
}

// errCutShort is how a file ends whose writer was killed, or whose copying was.
var errCutShort = errors.New("unexpected EOF")

func openFrames(file io.Reader, compression string, maxLine int) (frames, error) {
	switch compression {
	case schema.Zstd:
		unpacker, err := openZstd(file, maxLine)
		if err != nil {
			return nil, err
		}
		return unpackAhead(unpacker), nil
	case schema.Gzip:
		return unpackAhead(openGzip(file)), nil
	}
	return &plainFile{Reader: file}, nil
}

// isChecksumError reports whether a frame was read to its end, and proved wrong there.
func isChecksumError(err error) bool {
	return errors.Is(err, gzip.ErrChecksum) || errors.Is(err, zstd.ErrCRCMismatch)
}

// markCutShort takes an error that means the end of the file if it is io.ErrUnexpectedEOF.
func markCutShort(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

// plainFile is one frame that cannot fail.
type plainFile struct {
	io.Reader
	begun bool
}

func (f *plainFile) next() error {
	if f.begun {
		return io.EOF
	}
	f.begun = true
	return nil
}

func (f *plainFile) skipDamage() error { return io.EOF }

func (f *plainFile) hasChecksum() bool { return false }

func (f *plainFile) close() {}
