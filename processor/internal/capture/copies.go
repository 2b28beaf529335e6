package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"

	"srtscope/internal/reason"
)

// Compressing or unpacking a segment may leave it under two or three names, each whole or not.
// Files with the same stream and number may also be the work of different scrapers.

// candidate is a file that may be a copy of another.
type candidate struct {
	segment

	// What a count has found.
	counted bool
	records []uint64 // a hash of each
	sound   int      // how many lie outside failed frames
	failed  *frame
	checked bool // it has a checksum, and was unpacked to its end without a fault
}

var recordSeed = maphash.MakeSeed()

// isUnpackedFrom reports whether a file has nothing but the first records of one that failed. It has
// no fault of its own then, but is what gzip and zstd leave behind, with the same wrong values.
func (c *candidate) isUnpackedFrom(other *candidate) bool {
	count := len(c.records)
	return c.failed == nil && other.failed != nil && count <= len(other.records) && slices.Equal(c.records, other.records[:count])
}

// withoutCopies takes the files of one stream and number. Of those that are copies of
// each other, it keeps the one with the most sound records.
func (d *Dir) withoutCopies(ctx context.Context, files []segment) ([]segment, error) {
	var kept []*candidate
	for _, s := range files {
		newcomer := &candidate{segment: s}
		var err error
		if kept, err = d.keepBetter(ctx, kept, newcomer); err != nil {
			return nil, err
		}
	}

	var segments []segment
	for _, c := range kept {
		segments = append(segments, c.segment)
	}
	return segments, nil
}

// keepBetter adds a file to kept, unless that has a copy of it that is as good.
func (d *Dir) keepBetter(ctx context.Context, kept []*candidate, newcomer *candidate) ([]*candidate, error) {
	for i, earlier := range kept {
		copies, err := d.areCopies(ctx, earlier, newcomer)
		if err != nil {
			return nil, err
		}
		if !copies {
			continue
		}

		better, worse := earlier, newcomer
		if newcomer.isBetterThan(earlier) {
			better, worse = newcomer, earlier
		}
		kept[i] = better
		d.Warnings = append(d.Warnings, whyLeftOut(worse, better))
		return kept, nil
	}
	return append(kept, newcomer), nil
}

// areCopies counts the records of both files if their first ones suggest it.
func (d *Dir) areCopies(ctx context.Context, a, b *candidate) (bool, error) {
	if !a.hasRecords() || !b.hasRecords() {
		return (a.hasRecords() && b.isUseless()) || (b.hasRecords() && a.isUseless()), nil
	}
	if !shareAny(a.first, b.first, func(p peeked) int64 { return p.timestampNS }) {
		return false, nil
	}

	if err := a.count(ctx, d.maxLine); err != nil {
		return false, err
	}
	if err := b.count(ctx, d.maxLine); err != nil {
		return false, err
	}

	// One wrong byte in compressed data may change every line that repeats it.
	damaged := a.failed != nil || b.failed != nil
	return damaged || shareAny(a.first, b.first, func(p peeked) string { return p.id }), nil
}

// isUseless reports whether no limit and no release would find a record in the file.
func (c *candidate) isUseless() bool {
	return !c.hasRecords() && c.refusal == nil && !c.losses.overLimit()
}

func shareAny[T comparable](a, b []peeked, key func(peeked) T) bool {
	for _, one := range a {
		if slices.ContainsFunc(b, func(other peeked) bool { return key(other) == key(one) }) {
			return true
		}
	}
	return false
}

func (c *candidate) count(ctx context.Context, maxLine int) error {
	if c.counted {
		return nil
	}
	c.counted = true

	records, err := openRecords(c.segment, maxLine, nil)
	if err != nil {
		return err
	}
	defer records.close()

	var current *frame
	inCurrent := 0
	leaveFrame := func() {
		if current != nil && current.fault == nil {
			c.sound += inCurrent
		}
	}
	for err = records.next(ctx); err == nil; err = records.next(ctx) {
		if records.lines.frame != current {
			leaveFrame()
			current = records.lines.frame
			inCurrent = 0
		}
		if records.checkText() {
			c.records = append(c.records, maphash.Bytes(recordSeed, records.line))
			inCurrent++
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}

	leaveFrame()

	lines := records.lines
	if len(lines.failed) > 0 {
		c.failed = lines.failed[0]
	}
	c.checked = lines.frames.hasChecksum() && c.failed == nil && lines.gaps.count == 0 && lines.stopped == nil
	return nil
}

// isBetterThan compares copies. A file beside one without records is not counted.
func (c *candidate) isBetterThan(other *candidate) bool {
	switch {
	case c.isUnpackedFrom(other):
		return false
	case other.isUnpackedFrom(c):
		return true
	}

	byCount := cmp.Or(
		cmp.Compare(c.sound, other.sound),
		cmp.Compare(len(c.records), len(other.records)),
		cmp.Compare(len(c.first), len(other.first)),
	)
	if byCount != 0 {
		return byCount > 0
	}
	return c.checked && !other.checked && !slices.Equal(c.records, other.records)
}

func whyLeftOut(worse, better *candidate) string {
	switch {
	case !worse.hasRecords():
		return fmt.Sprintf("%s holds no whole record, and was left out in favour of %s", worse.Name(), better.Name())
	case worse.isUnpackedFrom(better):
		return fmt.Sprintf("%s has only what %s unpacks to, which %s, and was left out", worse.Name(), better.Name(), better.failed.describeFault())
	case worse.failed != nil:
		counts := fmt.Sprintf("it has %s of %d, and the other has %d",
			reason.HowMany(worse.sound, "sound record"), len(worse.records), better.sound)
		return fmt.Sprintf("%s is a copy of %s that %s, and was left out: %s",
			worse.Name(), better.Name(), worse.failed.describeFault(), counts)
	case worse.sound < better.sound:
		return fmt.Sprintf("%s is a partial copy of %s, and was left out: it has %s, and the other has %d",
			worse.Name(), better.Name(), reason.HowMany(worse.sound, "sound record"), better.sound)
	case !slices.Equal(worse.records, better.records):
		return fmt.Sprintf("%s is a copy of %s in which some records differ, and was left out", worse.Name(), better.Name())
	}
	return fmt.Sprintf("%s is a copy of %s, and was left out", worse.Name(), better.Name())
}
