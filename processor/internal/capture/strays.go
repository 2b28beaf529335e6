package capture

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
)

// One wrong byte of compressed data is repeated by every later line of its frame. In a timestamp or a URL,
// it would carry the damage to a time or a target that the frame has nothing to do with.

const (
	// maxScoutedBytes is how far ahead the end of a frame is looked for. It holds a few of the sidecar's.
	maxScoutedBytes = 16 << 20
	// disorderS is how far a record may lie before one of another endpoint that was written earlier.
	disorderS = 10
)

// isStray reports whether the last record of r lies in a frame that will fail, and does not fit between
// the records around that frame.
func (c *clock) isStray(ctx context.Context, t *track, r *recordReader) (bool, error) {
	if c.scout.segment.Compression == "" {
		return false, nil
	}
	failed, later, err := c.scout.beyondFailedFrame(ctx, r.lines)
	isWholeFile := r.lines.frame.number == 1 && len(later) == 0
	if !failed || isWholeFile || err != nil {
		return false, err
	}

	ns := r.head.TimestampNS
	if (t.begun && ns < t.lastNS) || (c.last != nil && ns < c.lastNS && secondsApart(ns, c.lastNS) > disorderS) {
		return true, nil
	}
	if len(later) == 0 {
		return !t.begun, nil
	}

	key := keyOf(&r.head)
	same := slices.IndexFunc(later, func(s scouted) bool { return s.endpoint == key })
	if same < 0 {
		return !t.begun || ns > later[0].timestampNS, nil
	}
	return ns > later[same].timestampNS, nil
}

// beyondFailedFrame reports whether the frame of the last line of place is seen to fail, and then returns
// the records that follow it, from the first frame that is not.
func (s *scout) beyondFailedFrame(ctx context.Context, place *lineReader) (failed bool, later []scouted, err error) {
	if err := s.moveTo(ctx, place); err != nil {
		return false, nil, err
	}

	number := place.frame.number
	lines := s.records.lines
	for len(s.ahead) < maxScouted && lines.offset-place.offset < maxScoutedBytes {
		if lines.begun > number && !lines.hasFailed(number) {
			break
		}
		if _, err := s.readOne(ctx); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, nil, err
		}
	}
	if !lines.hasFailed(number) {
		return false, nil, nil
	}

	first := slices.IndexFunc(s.ahead, func(r scouted) bool { return r.frame > number && !lines.hasFailed(r.frame) })
	if first < 0 {
		return true, nil, nil
	}
	return true, s.ahead[first:], nil
}

// hasFailed knows the frames that have been read to their end.
func (l *lineReader) hasFailed(number int) bool {
	_, found := slices.BinarySearchFunc(l.failed, number, func(f *frame, number int) int { return cmp.Compare(f.number, number) })
	return found
}
