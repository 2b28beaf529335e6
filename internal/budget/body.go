package budget

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"runtime"

	"golang.org/x/sys/unix"
)

// ErrTooLarge means that a body went past the limit given to Fill.
var ErrTooLarge = errors.New("the body is too large")

// A body's memory grows by a step of about a quarter of its size, within these bounds.
const (
	minStep = 16 << 10
	maxStep = 1 << 20
)

// Body is one answer's bytes. One goroutine at a time may use it, and must Release it.
type Body struct {
	budget *Budget
	usual  int
	cancel context.CancelCauseFunc

	memory []byte
	length int

	// The budget's lock guards these.
	held   int  // bytes of the budget
	doomed bool // it has been cut off, and is yet to give its memory back
	queued bool // it waits for a disk
}

// NewBody returns an empty body, which takes no memory yet. usual is the size of the last one of its kind, or 0.
// Read it under the returned context, which ends with the cause ErrNoRoom if the body is cut off.
func (b *Budget) NewBody(ctx context.Context, usual int) (context.Context, *Body) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &Body{budget: b, usual: usual, cancel: cancel}
}

// Bytes are valid until the next Fill, or Release. After that, touching them is a fault.
func (b *Body) Bytes() []byte { return b.memory[:b.length:b.length] }

// Fill replaces the body with all that r gives. It takes memory for the bytes that come, not for those that were announced.
func (b *Body) Fill(ctx context.Context, r io.Reader, limit int64) error {
	b.length = 0
	for {
		var err error
		if b.length < len(b.memory) {
			err = b.readIntoRoom(r)
		} else {
			err = b.readPastRoom(ctx, r, limit)
		}

		switch {
		case int64(b.length) > limit:
			return ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func (b *Body) readIntoRoom(r io.Reader) error {
	n, err := r.Read(b.memory[b.length:])
	b.length += n
	return err
}

// readPastRoom makes more room only if one more byte comes, so a body that fits exactly takes none.
func (b *Body) readPastRoom(ctx context.Context, r io.Reader, limit int64) error {
	var next [1]byte
	n, readErr := r.Read(next[:])
	if n == 0 {
		return readErr
	}
	if int64(b.length) >= limit {
		return ErrTooLarge
	}

	if err := b.grow(ctx); err != nil {
		return err
	}
	b.memory[b.length] = next[0]
	b.length++
	return readErr
}

func (b *Body) grow(ctx context.Context) error {
	if len(b.memory) >= maxStep {
		runtime.Gosched() // a body that is always ready, as a compressed one is, must not keep the others waiting
	}

	size := roundUp(max(len(b.memory)+1, min(b.usual, maxStep)))
	memory, err := b.budget.grant(ctx, b, size)
	switch {
	case err != nil:
		return err
	case b.memory != nil:
		memory, err = unix.Mremap(b.memory, size, unix.MREMAP_MAYMOVE)
	case memory == nil:
		memory, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoRoom, err)
	}
	b.memory = memory
	return nil
}

// roundUp adds at most a quarter, or minStep. A body is charged for its whole mapping, so coarser sizes would waste the budget.
func roundUp(size int) int {
	powerOfTwoBelow := 1 << (bits.Len(uint(size)) - 1)
	unit := min(max(powerOfTwoBelow/4, minStep), maxStep)
	return (size + unit - 1) / unit * unit
}

// Keep says that the body is whole. It is not cut off after that.
func (b *Body) Keep() {
	b.budget.mu.Lock()
	defer b.budget.mu.Unlock()
	b.budget.settle(b)
}

// Queue counts a whole body among those that wait for a disk, unless that would take those past a share of
// the budget. The rest of the budget stays for reading, however slow the disk is.
func (b *Body) Queue(share float64) (fits bool) {
	b.budget.mu.Lock()
	defer b.budget.mu.Unlock()

	b.queued = b.budget.queued == 0 || float64(b.budget.queued+b.held) <= share*float64(b.budget.limit)
	if b.queued {
		b.budget.queued += b.held
	}
	return b.queued
}

// Release gives the memory back.
func (b *Body) Release() {
	b.cancel(nil)
	memory := b.memory
	b.memory = nil
	b.length = 0
	if len(memory) > maxStep {
		unmap(memory) // slow, so not under the lock
		memory = nil
	}

	b.budget.mu.Lock()
	defer b.budget.mu.Unlock()
	b.budget.settle(b)
	if b.queued {
		b.budget.queued -= b.held
	}
	b.budget.held -= b.held
	b.held = 0
	b.queued = false
	if memory != nil && !b.budget.keepSpare(memory) {
		unmap(memory)
	}
}
