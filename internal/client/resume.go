package client

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxResumes bounds how often a damaged file is searched for its next run. Each search reads the file from its start.
const maxResumes = 8

// noteDocumentStart follows PeekKind, which leaves the space before the value unread.
func (r *reader) noteDocumentStart() {
	unread := r.UnreadBuffer()
	space := len(unread) - len(bytes.TrimLeft(unread, " \t\r\n"))
	r.documentStart = r.InputOffset() + int64(space)
}

// readPastDamage gives the runs that were appended after a damaged one, as when a client was killed while it wrote.
func (r *reader) readPastDamage(source *io.SectionReader) {
	for range maxResumes {
		// The items of an array and AIPerf's records are parts of one whole.
		if r.inArray || r.records.lines > 0 || r.visitErr != nil {
			return
		}

		from, found := nextObjectLine(source, r.lineAt(r.documentStart, source))
		if !found {
			return
		}

		r.From = from
		r.documents++
		r.decoder = newDecoder(r.filtered(source))
		if r.readDocuments() == nil {
			return
		}
	}
}

// nextObjectLine returns the offset of the first line after one that starts with a brace. Lines count from 1.
func nextObjectLine(source *io.SectionReader, afterLine int) (offset int64, found bool) {
	lines := bufio.NewReaderSize(io.NewSectionReader(source, 0, source.Size()), 64<<10)
	for line := 1; ; {
		part, err := lines.ReadSlice('\n')
		offset += int64(len(part))
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			return 0, false
		}

		line++
		if next, _ := lines.Peek(1); line > afterLine && string(next) == "{" {
			return offset, true
		}
	}
}
