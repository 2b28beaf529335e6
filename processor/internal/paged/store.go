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
	now         int64 // counts the calls of Trim
}

// evictable is a page of any Array.
type evictable interface {
	lastUsed() int64
	// evict writes the page to the file, and returns how many bytes of memory that frees.
	evict(*Store) int
}

// NewStore returns an empty Store. Without a file it keeps everything in memory.
func NewStore(file File) *Store { return &Store{file: file} }

// Trim ends the life of every pointer that Array.At has given. If the pages
// take more memory than the limit, it halves that, beginning with those used longest ago.
func (s *Store) Trim(limitBytes int) error {
	s.now++
	if s.file == nil || s.memoryBytes <= limitBytes {
		return s.Err()
	}

	slices.SortStableFunc(s.inMemory, func(a, b evictable) int { return cmp.Compare(a.lastUsed(), b.lastUsed()) })
	evicted := 0
	for s.memoryBytes > limitBytes/2 {
		s.memoryBytes -= s.inMemory[evicted].evict(s)
		evicted++
	}
	s.inMemory = slices.Delete(s.inMemory, 0, evicted)
	return s.Err()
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
