package capture

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"sync/atomic"
)

// Where reading a file is given up.
const (
	maxFailedFrames = 10_000
	// maxSkippedBytes is of one line, beyond the limit. A small compressed file can hold terabytes without a line end.
	maxSkippedBytes = 1 << 30
)

var errEndlessLine = errors.New("that line goes on for over 1 GiB beyond --max-line")

// lineReader gives the lines of one segment.
type lineReader struct {
	file       *os.File
	section    *io.SectionReader // the file as long as it was at Open
	frames     frames
	reader     *pieceReader
	buffer     lineBuffer
	maxSkipped int
	current    *frame // nil between frames
	begun      int    // counts the frames
	ended      bool

	// Of the last line.
	number int
	frame  *frame
	offset int64 // of its end, unpacked

	failed  []*frame
	gaps    gaps
	severed bool  // the line that is being read has met a gap
	stopped error // why the rest of the file could not be read
}

// openLines opens s. It adds the bytes that it reads to progress, if that is not nil.
func openLines(s segment, maxLine int, progress *atomic.Int64) (*lineReader, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}

	l := &lineReader{
		file:       file,
		section:    io.NewSectionReader(file, 0, s.size),
		buffer:     lineBuffer{limit: maxLine},
		maxSkipped: math.MaxInt,
	}
	if s.Compression != "" {
		l.maxSkipped = maxSkippedBytes
	}

	var source io.Reader = l.section
	if progress != nil {
		source = countingReader{source, progress}
	}
	if l.frames, err = openFrames(source, s.Compression, maxLine); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	l.reader = &pieceReader{source: l.frames}
	return l, nil
}

// next returns the next line that is not blank, trimmed, or io.EOF. The line lies
// in buffer; it is nil if it was too long.
func (l *lineReader) next(ctx context.Context) ([]byte, error) {
	for !l.ended {
		if err := l.read(ctx); err != nil {
			return nil, err
		}

		line, fits := l.buffer.line()
		line = bytes.Trim(line, " \t\r\n\ufeff")
		if len(line) > 0 || !fits {
			l.frame.holdLine(l.number)
			return line, nil
		}
	}
	return nil, io.EOF
}

// read fills the buffer with one line, which may lie in several frames.
func (l *lineReader) read(ctx context.Context) error {
	l.buffer.reset()
	l.number++
	l.frame = nil

	for !l.ended {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if l.severed { // what follows a gap is never the rest of the line before it
			l.severed = false
			if l.buffer.size > 0 {
				return nil
			}
		}
		if l.current == nil {
			l.beginFrame()
			l.severed = l.severed || l.leavesFailedLine()
			continue
		}

		piece, endsLine, err := l.reader.next(l.buffer.room())
		l.add(piece)
		if endsLine {
			return nil
		}
		if err != nil {
			l.endFrame(err)
		} else if l.buffer.size-l.buffer.limit > l.maxSkipped {
			l.stop(errEndlessLine)
		}
	}

	if isOfDisk(l.stopped) {
		return l.stopped
	}
	return nil
}

func (l *lineReader) add(piece []byte) {
	l.buffer.add(piece)
	l.offset += int64(len(piece))

	// A line that lies partly in a failed frame belongs to that one.
	if len(piece) > 0 && (l.frame == nil || l.frame.fault == nil) {
		l.frame = l.current
	}
}

func (l *lineReader) beginFrame() {
	switch err := l.frames.next(); {
	case err == nil:
		l.begun++
		l.current = &frame{number: l.begun}
	case errors.Is(err, io.EOF):
		l.ended = true
	default:
		l.resumeAfter(err)
	}
}

// leavesFailedLine reports whether a frame begins with a record, though the failed one before it ended inside a line.
func (l *lineReader) leavesFailedLine() bool {
	if l.current == nil || l.frame == nil || l.frame.fault == nil {
		return false
	}
	return l.reader.startsWith(recordStart)
}

// endFrame takes the error that ended the current frame.
func (l *lineReader) endFrame(err error) {
	ended := l.current
	l.current = nil
	if errors.Is(err, io.EOF) {
		return
	}

	if !errors.Is(err, errCutShort) {
		ended.fault = err
		l.failed = append(l.failed, ended)
	}
	if len(l.failed) == maxFailedFrames {
		l.stop(err)
	} else if !isChecksumError(err) {
		l.resumeAfter(err)
	}
}

// resumeAfter goes on with the next frame that can be found, or stops if there is none.
func (l *lineReader) resumeAfter(damage error) {
	if isOfDisk(damage) {
		l.stop(damage)
		return
	}

	switch err := l.frames.skipDamage(); {
	case errors.Is(err, io.EOF):
		l.stop(damage)
	case err != nil:
		l.stop(err)
	default:
		l.gaps.add(l.number, damage)
		l.severed = true
	}
}

func isOfDisk(err error) bool {
	_, is := errors.AsType[*fs.PathError](err)
	return is
}

func (l *lineReader) stop(why error) {
	l.stopped = why
	l.ended = true
}

// catchUp moves l to where another reader of the same segment is, if that is further on.
func (l *lineReader) catchUp(ctx context.Context, other *lineReader) error {
	if _, plain := l.frames.(*plainFile); plain && l.number < other.number {
		l.reader.reset()
		l.number = other.number
		l.offset = other.offset
		_, err := l.section.Seek(other.offset, io.SeekStart)
		return err
	}

	for l.number < other.number && !l.ended {
		if err := l.read(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (l *lineReader) close() {
	l.frames.close()
	l.file.Close()
	l.frames = nil
	l.reader = nil
	l.buffer = lineBuffer{}
}

type countingReader struct {
	io.Reader
	total *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.total.Add(int64(n))
	return n, err
}
