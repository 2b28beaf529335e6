// Package paged keeps long lists in pages, and moves the pages that are not in use to a scratch file.
//
// A pass over a capture must remember something of every series, since one that is gone may come back. Series are
// numbered as they appear, so those that are gone share pages, and only the pages of the live ones take memory.
package paged

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
)

// File is where a Store puts its pages.
type File interface {
	io.ReaderAt
	io.WriterAt
}

// Store has the pages of several Arrays. One goroutine at a time may change any of them.
// An error of the file is kept for Trim and Err, and what could not be read back is zero.
type Store struct {
	file     File
	fileSize int64
	failure  atomic.Pointer[error]

	inMemory    []evictable
	memoryBytes int
	sparedBytes int   // of those, what the last eviction left alone since it is expected back
	now         int64 // counts the calls of Trim
}

// evictable is a page of any Array.
type evictable interface {
	usage() pageUsage
	bytes() int
	// evict moves the page to the file.
	evict(*Store)
}

// pageUsage is when a page is needed, in calls of Trim.
type pageUsage struct {
	usedAt int64
	// sparedFor is how long after each use it is expected again. It is 0 until it has been read back.
	sparedFor int64
}

// maxSparedPause is the longest time between two uses for which a page stays in memory. Reading a rarer one back costs little.
const maxSparedPause = 4096

// noteReadBack learns that the page was evicted too soon.
func (u *pageUsage) noteReadBack(now int64) {
	u.sparedFor = 0
	if pause := now - u.usedAt; pause <= maxSparedPause {
		u.sparedFor = 2 * pause
	}
}

func (u pageUsage) isExpected(now int64) bool { return now-u.usedAt <= u.sparedFor }

// NewStore returns an empty Store. Without a file it keeps everything in memory.
func NewStore(file File) *Store { return &Store{file: file} }

// Trim ends the life of every pointer that Array.At has given. If the pages take more memory
// than the limit, it evicts down to half of that, beginning with those used longest ago.
//
// Pages that keep being read back stay, and do not count. Live items that lie far apart need a page each, and
// would else go through the file between any two calls. So they may take up to pageItems times the limit.
func (s *Store) Trim(limitBytes int) error {
	s.now++
	if s.file != nil && s.memoryBytes-s.sparedBytes > limitBytes {
		spared, others := s.spare(pageItems * limitBytes)
		s.inMemory = slices.Concat(spared, s.evictOldest(others, limitBytes/2))
	}
	return s.Err()
}

// spare parts the pages in memory into those that are expected back, up to a limit, and the others.
func (s *Store) spare(limitBytes int) (spared, others []evictable) {
	s.sparedBytes = 0
	for _, p := range s.inMemory {
		if p.usage().isExpected(s.now) && s.sparedBytes+p.bytes() <= limitBytes {
			s.sparedBytes += p.bytes()
			spared = append(spared, p)
		} else {
			others = append(others, p)
		}
	}
	return spared, others
}

// evictOldest takes the pages that are not spared, and returns those that are left.
func (s *Store) evictOldest(pages []evictable, leftBytes int) []evictable {
	slices.SortStableFunc(pages, func(a, b evictable) int { return cmp.Compare(a.usage().usedAt, b.usage().usedAt) })
	for s.memoryBytes-s.sparedBytes > leftBytes {
		s.memoryBytes -= pages[0].bytes()
		pages[0].evict(s)
		pages = pages[1:]
	}
	return pages
}

// Err returns the first error of the file.
func (s *Store) Err() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *Store) read(into []byte, offset int64) {
	if _, err := s.file.ReadAt(into, offset); err != nil {
		clear(into)
		s.fail(fmt.Errorf("reading the scratch file back: %w", err))
	}
}

func (s *Store) write(data []byte, offset int64) {
	if _, err := s.file.WriteAt(data, offset); err != nil {
		s.fail(err)
	}
}

func (s *Store) fail(err error) { s.failure.CompareAndSwap(nil, &err) }
