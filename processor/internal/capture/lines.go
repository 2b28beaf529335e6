package capture

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"srtscope/schema"
)

// readBuffer is small enough to stay in a core's cache.
const readBuffer = 32 << 10

// DefaultMaxLine admits a body of 64 MiB in which every byte needs an escape.
const DefaultMaxLine = 160 << 20

// lineReader gives the lines of one segment.
type lineReader struct {
	file    *os.File
	reader  *bufio.Reader
	release func()
	maxLine int
	buffer  []byte // holds the last line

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
	switch s.Compression {
	case schema.Zstd:
		decoder, err := zstd.NewReader(source)
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		source, l.release = decoder, decoder.Close
	case schema.Gzip:
		source, l.damage = gzip.NewReader(source)
	}
	l.reader = bufio.NewReaderSize(source, readBuffer)
	return l, nil
}

// next returns the next line that is not blank, trimmed, or io.EOF. The line lies
// in buffer; it is nil if it was too long.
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
	l.buffer, err = l.buffer[:0], bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		if line, err = l.reader.ReadSlice('\n'); len(l.buffer) <= l.maxLine {
			l.buffer = append(l.buffer, line...)
		}
	}
	if len(l.buffer) > l.maxLine {
		l.tooLong = true
		return nil, true, err
	}
	return l.buffer, false, err
}

func (l *lineReader) close() {
	l.release()
	l.file.Close()
	l.reader, l.buffer = nil, nil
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
