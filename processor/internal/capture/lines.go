package capture

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

const readBuffer = 1 << 20

// DefaultMaxLine admits a body of 64 MiB in which every byte needs an escape.
const DefaultMaxLine = 160 << 20

// lineReader gives the lines of one segment.
type lineReader struct {
	file    *os.File
	reader  *bufio.Reader
	release func()
	maxLine int
	long    []byte // for a line that outgrows the reader's buffer

	number  int   // of the last line
	tooLong bool  // a line was over maxLine
	damage  error // why the stream ended early
}

// openLines opens s. It adds the bytes that it reads to progress, if that is not nil.
func openLines(s segment, progress *atomic.Int64) (*lineReader, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	source := io.LimitReader(file, s.size)
	if progress != nil {
		source = countingReader{source, progress}
	}
	l := &lineReader{file: file, release: func() {}, maxLine: DefaultMaxLine}
	l.reader = bufio.NewReaderSize(source, readBuffer)
	return l, nil
}

// next returns the next line that is not blank, trimmed, or io.EOF. The line is
// valid until the next call; it is nil if it was too long.
func (l *lineReader) next() ([]byte, error) {
	for l.damage == nil {
		line, dropped, err := l.read()
		if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
			return nil, err
		}
		if err != nil && !errors.Is(err, io.EOF) {
			l.damage = err
		}
		l.number++
		if line = bytes.Trim(line, " \t\r\n\ufeff"); len(line) > 0 || dropped {
			return line, nil
		}
		if err != nil {
			break
		}
	}
	return nil, io.EOF
}

func (l *lineReader) read() (line []byte, dropped bool, err error) {
	line, err = l.reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		l.long = append(l.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if line, err = l.reader.ReadSlice('\n'); len(l.long) <= l.maxLine {
				l.long = append(l.long, line...)
			}
		}
		line = l.long
	}
	if len(line) > l.maxLine {
		l.tooLong = true
		return nil, true, err
	}
	return line, false, err
}

func (l *lineReader) close() {
	l.release()
	l.file.Close()
	l.reader, l.long = nil, nil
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
