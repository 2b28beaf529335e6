// Package journal appends records to the segments of a log directory, without
// ever making the caller wait for the disk.
package journal

import (
	"context"
	"errors"
	"slices"
	"sync"

	"srtscope/schema"
)

// ErrNoRoom means that too much is already waiting for the disk.
var ErrNoRoom = errors.New("the disk is too slow, and the queue for it is full: " +
	"use a faster --log-dir, or raise --max-queue and --max-memory")

// recordOverhead is about what a queued record takes besides its body.
const recordOverhead = 512

// groupSize entries are reported done together. Each report may wake a thread that then finds little to do.
const groupSize = 8

// Entry is a record on its way to the disk.
type Entry struct {
	Record schema.Record
	Body   []byte
	// Done is called once, when Body is no longer needed; err says why it was not stored.
	Done func(err error)
}

func (e Entry) size() int64 { return int64(len(e.Body)+len(e.Record.Error)) + recordOverhead }

// Journal writes one stream.
type Journal struct {
	file   segmentWriter
	wake   chan struct{}
	closed chan error

	mu      sync.Mutex
	queue   []Entry
	room    int64
	closing bool
}

// Start begins a journal in the first free segment from first on. At most room
// bytes wait for the disk.
func Start(disk *Disk, first schema.Segment, room int64) *Journal {
	j := &Journal{
		file:   segmentWriter{disk: disk, segment: first},
		wake:   make(chan struct{}, 1),
		closed: make(chan error, 1),
		room:   room,
	}
	go j.run()
	return j
}

// Append queues e. It never blocks.
func (j *Journal) Append(e Entry) {
	j.mu.Lock()
	fits := e.size() <= j.room && !j.closing
	if fits {
		j.queue = append(j.queue, e)
		j.room -= e.size()
	}
	j.mu.Unlock()

	if !fits {
		e.Done(ErrNoRoom)
	}
	j.signal()
}

// CheckAgain has the next write look whether its file is still there, however recent the last look was.
func (j *Journal) CheckAgain() { j.file.checkDue.Store(true) }

// Close writes what is queued. If ctx ends first, the disk has stalled, and the
// writer is left behind in its system call.
func (j *Journal) Close(ctx context.Context) error {
	j.mu.Lock()
	j.closing = true
	j.mu.Unlock()
	j.signal()

	select {
	case err := <-j.closed:
		return err
	case <-ctx.Done():
		return errors.New("the disk has stalled: what was still queued is lost")
	}
}

func (j *Journal) signal() {
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

func (j *Journal) run() {
	_ = j.file.open() // claims the name; if that fails, the first write tries again and reports it

	for range j.wake {
		j.mu.Lock()
		batch := j.queue
		closing := j.closing
		j.queue = nil
		j.mu.Unlock()

		for group := range slices.Chunk(batch, groupSize) {
			j.write(group)
		}
		if closing {
			j.closed <- j.file.close()
			return
		}
	}
}

func (j *Journal) write(group []Entry) {
	var errs [groupSize]error
	for i, e := range group {
		errs[i] = j.file.write(e)
	}

	for i, e := range group {
		e.Done(errs[i])
		j.mu.Lock()
		j.room += e.size()
		j.mu.Unlock()
	}
	clear(group) // the rest of the batch may take long, and must not keep these alive
}
