// Package csvline reads the lines of a CSV file that may be cut short, or was saved on any system.
package csvline

import (
	"bufio"
	"bytes"
	"io"

	"srtscope/schema"
)

// MaxBytes is far above amd-smi's rows of a few kB. Longer damage, such as a run of zero bytes, is cut into lines of that length or more.
const MaxBytes = 1 << 20

// NewScanner returns one whose lines keep their ends, be they LF, CRLF or CR.
func NewScanner(file io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(schema.TextReader(file))
	lines.Buffer(make([]byte, 64<<10), 2*MaxBytes)
	lines.Split(new(splitter).split)
	return lines
}

// splitter remembers how far a line is known to have no end, so that a long one is searched once.
type splitter struct{ searched int }

func (s *splitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data[s.searched:], "\r\n") + 1
	if end > 0 {
		end += s.searched
	}
	mayGoOn := end == 0 || (end == len(data) && data[end-1] == '\r')

	switch {
	case len(data) == 0, mayGoOn && !atEOF && len(data) < MaxBytes:
		s.searched = max(len(data)-1, 0)
		return 0, nil, nil
	case end == 0:
		end = len(data)
	case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
		end++
	}
	s.searched = 0
	return end, data[:end], nil
}
