package capture

import (
	"cmp"
	"context"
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
	order   int
	records *recordReader
	clock   *clock
	headNS  int64

	begun bool // it has given a record, other than of a host target
	ours  bool // it holds servers' metrics that srt-capture wrote
	done  bool // losses has those of the whole segment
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
		c := &cursor{segment: s, order: i, headNS: s.earliestNS(), clock: newClock(s, maxLine)}
		m.all = append(m.all, c)

		if s.hasRecords() {
			m.insert(c)
		} else { // Open has read all of it
			c.done = true
			m.progress.Add(s.size)
		}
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
func (m *merger) next(ctx context.Context, spare []byte) (*cursor, error) {
	if c := m.current; c != nil {
		m.current = nil
		c.records.lines.buffer.bytes = spare
		if err := m.advance(ctx, c); err != nil {
			return nil, err
		}
	}

	for len(m.waiting) > 0 {
		c := m.waiting[0]
		m.waiting = slices.Delete(m.waiting, 0, 1)
		if c.records != nil {
			m.give(c)
			return c, nil
		}
		if err := m.open(ctx, c); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (m *merger) open(ctx context.Context, c *cursor) (err error) {
	if c.records, err = openRecords(c.segment, m.maxLine, &m.progress); err != nil {
		return err
	}
	return m.advance(ctx, c)
}

func (m *merger) give(c *cursor) {
	m.current = c
	if c.begun || c.records.head.Role == schema.RoleHost { // a sidecar with only such targets stands in for no server
		return
	}

	c.begun = true
	c.ours = c.Stream == schema.StreamMetrics && c.records.head.Worker != ""
	if c.ours {
		m.ownOpen++
	}
}

// advance lets c wait with its next record, or marks it done.
func (m *merger) advance(ctx context.Context, c *cursor) error {
	for {
		if err := c.records.next(ctx); errors.Is(err, io.EOF) {
			m.end(c)
			return nil
		} else if err != nil {
			return err
		}

		believed, err := c.clock.believes(ctx, c.records)
		if err != nil {
			return err
		}
		if believed {
			c.headNS = c.records.head.TimestampNS
			m.insert(c)
			return nil
		}
		c.records.leftOut.wrongTime.add(c.records.lines.number)
	}
}

func (m *merger) end(c *cursor) {
	if c.ours {
		m.ownOpen--
	}
	c.done = true
	c.losses = c.records.close()
	c.clock.scout.close()
}

func (m *merger) close() {
	for _, c := range m.all {
		if c.records != nil && !c.done {
			m.end(c)
		}
	}
}
