package capture

import (
	"context"
	"sync/atomic"

	"srtscope/internal/exposition"
	"srtscope/schema"
)

// recordReader gives the records of one segment, and counts the lines that are none.
type recordReader struct {
	lines *lineReader

	// The last record.
	head       schema.Record
	line       []byte // in the buffer of lines
	start, end int    // of the escaped text in line; both 0 if head.Text has it

	leftOut leftOut
}

func openRecords(s segment, maxLine int, progress *atomic.Int64) (*recordReader, error) {
	lines, err := openLines(s, maxLine, progress)
	if err != nil {
		return nil, err
	}
	return &recordReader{lines: lines}, nil
}

// next moves to the next record, or returns io.EOF. The record's text may yet prove corrupt.
func (r *recordReader) next(ctx context.Context) error {
	for {
		if isRecord, err := r.nextLine(ctx); isRecord || err != nil {
			return err
		}
	}
}

func (r *recordReader) nextLine(ctx context.Context) (isRecord bool, err error) {
	if r.line, err = r.lines.next(ctx); err != nil {
		return false, err
	}
	if r.line == nil {
		r.leftOut.tooLong.add(r.lines.number)
		return false, nil
	}

	if r.head, r.start, r.end, isRecord = splitRecord(r.line); !isRecord {
		r.start, r.end = 0, 0
		r.head, isRecord = decodeRecord(r.line)
	}

	switch {
	case r.head.Version > schema.CaptureVersion: // its other keys may have any form
		r.leftOut.laterVersion.add(r.lines.number)
		return false, nil
	case r.head.Version < 0 || !isRecord:
		r.leftOut.corrupt.add(r.lines.number)
		return false, nil
	}
	return true, nil
}

// checkText reports whether the last record is whole, without parsing it. It counts one that is not.
func (r *recordReader) checkText() bool {
	if exposition.Splittable(r.line[r.start:r.end]) {
		return true
	}

	_, whole := decodeRecord(r.line)
	if !whole {
		r.leftOut.corrupt.add(r.lines.number)
	}
	return whole
}

// close returns what the reading could not use.
func (r *recordReader) close() losses {
	r.lines.close()
	r.head = schema.Record{}
	r.line = nil
	return losses{leftOut: r.leftOut, failed: r.lines.failed, gaps: r.lines.gaps, stopped: r.lines.stopped, lastLine: r.lines.number}
}
