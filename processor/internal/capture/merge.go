package capture

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"srtscope/schema"
)

// cursor is a segment's place in the merge. Its file is open only between its
// first record and its last, so that many segments cost little.
type cursor struct {
	segment
	order int
	lines *lineReader
	ours  bool // it holds metrics that srt-capture wrote
	done  bool

	headNS     int64
	head       schema.Record
	line       []byte // in the buffer of lines
	start, end int    // of the escaped text in line; both 0 if head.Text has it

	loss loss
}

// loss counts the lines of a segment that are no records.
type loss struct {
	lines     int64
	firstLine int
}

func (l *loss) add(other loss) {
	if l.lines == 0 || (other.lines > 0 && other.firstLine < l.firstLine) {
		l.firstLine = other.firstLine
	}
	l.lines += other.lines
}

// merger yields the records of all segments by time, and those of one segment
// in the order they were written.
type merger struct {
	all      []*cursor
	waiting  []*cursor // by headNS
	current  *cursor
	ownOpen  int // our own segments of metrics that have begun and not ended
	maxLine  int
	progress atomic.Int64
}

func newMerger(segments []segment, maxLine int) *merger {
	m := &merger{maxLine: maxLine}
	for i, s := range segments {
		c := &cursor{segment: s, order: i, headNS: s.firstNS}
		m.all = append(m.all, c)
		m.insert(c)
	}
	return m
}

func (m *merger) insert(c *cursor) {
	at, _ := slices.BinarySearchFunc(m.waiting, c, func(a, b *cursor) int {
		return cmp.Or(cmp.Compare(a.headNS, b.headNS), cmp.Compare(a.order, b.order))
	})
	m.waiting = slices.Insert(m.waiting, at, c)
}

// next returns the cursor whose head is the next record, or nil at the end. The
// caller keeps that cursor's buffer, and gives spare in exchange.
func (m *merger) next(spare []byte) (*cursor, error) {
	if c := m.current; c != nil {
		m.current, c.lines.buffer = nil, spare
		if err := m.advance(c); err != nil {
			return nil, err
		}
		if !c.done {
			m.insert(c)
		}
	}
	for len(m.waiting) > 0 {
		c := m.waiting[0]
		m.waiting = slices.Delete(m.waiting, 0, 1)
		if c.lines == nil {
			if err := m.begin(c); err != nil {
				return nil, err
			}
		}
		if !c.done {
			m.current = c
			return c, nil
		}
	}
	return nil, nil
}

func (m *merger) begin(c *cursor) (err error) {
	if c.lines, err = openLines(c.segment, &m.progress); err != nil {
		return err
	}
	c.lines.maxLine = m.maxLine
	if err := m.advance(c); err != nil {
		return err
	}
	if c.ours = !c.done && c.Stream == schema.StreamMetrics && c.head.Worker != ""; c.ours {
		m.ownOpen++
	}
	return nil
}

// advance moves c to its next record, or marks it done.
func (m *merger) advance(c *cursor) error {
	for {
		line, err := c.lines.next()
		if errors.Is(err, io.EOF) {
			m.end(c)
			return nil
		} else if err != nil {
			return err
		}
		var ok bool
		if c.head, c.start, c.end, ok = splitRecord(line); !ok {
			c.start, c.end = 0, 0
			c.head, ok = decodeRecord(line)
		}
		if err := schema.CheckVersion(c.path, c.head.Version, schema.CaptureVersion); err != nil {
			return err
		}
		if ok {
			c.line, c.headNS = line, c.head.TimestampNS
			return nil
		}
		c.loss.add(loss{1, c.lines.number})
	}
}

func (m *merger) end(c *cursor) {
	if c.ours {
		m.ownOpen--
	}
	c.done, c.line, c.head = true, nil, schema.Record{}
	c.lines.close()
}

func (m *merger) close() {
	for _, c := range m.all {
		if c.lines != nil && !c.done {
			m.end(c)
		}
	}
}
