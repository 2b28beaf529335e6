// Package budget holds the bodies of HTTP answers in a fixed amount of memory.
//
// The memory is mapped outside Go's heap. A body therefore grows without being copied, gives
// its pages back at once, and meets an error, not a crash, when the system has none to give.
package budget

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// ErrNoRoom means that a body was given up to keep within the budget.
var ErrNoRoom = errors.New("no memory is left for it")

// spareShare is the part of the budget that may lie mapped and unused, which saves a page fault for every 4 KiB of the next body.
const spareShare = 8

// Budget is safe for concurrent use. When it is spent, the body that has most outgrown the usual
// size of its kind is cut off, so servers that never end theirs cost the others nothing.
type Budget struct {
	limit int

	mu      sync.Mutex
	held    int // by bodies
	queued  int // the part of held that waits for a disk
	doomed  int // the part of held whose bodies have been cut off
	growing map[*Body]bool
	waiting map[*Body]int // for room, with the size that each asks for
	freed   chan struct{} // closed and replaced when a doomed body is done

	spares     map[int][][]byte // by size
	spareBytes int
}

// New returns a budget of limit bytes. Close should follow.
func New(limit int64) *Budget {
	return &Budget{
		limit:   int(limit),
		growing: map[*Body]bool{},
		waiting: map[*Body]int{},
		freed:   make(chan struct{}),
		spares:  map[int][][]byte{},
	}
}

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return int64(b.limit) }

// Close gives back the memory that no body holds.
func (b *Budget) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dropSpares()
}

// grant raises what body holds to size, once others have made room. A body that has nothing yet may get a spare mapping instead.
func (b *Budget) grant(ctx context.Context, body *Body, size int) (spare []byte, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()

	if body.held == 0 && !body.doomed {
		spare = b.takeSpare(size)
		if spare != nil {
			b.hold(body, len(spare))
			return spare, nil
		}
	}

	if err := b.makeRoom(ctx, body, size); err != nil {
		return nil, err
	}
	b.hold(body, size)
	if b.held+b.spareBytes > b.limit {
		b.dropSpares()
	}
	return nil, nil
}

// makeRoom returns once body can have size, and still leave room for the better bodies that wait.
// Endless ones would otherwise take what was freed for a healthy one, time after time, before that has woken.
func (b *Budget) makeRoom(ctx context.Context, body *Body, size int) error {
	defer delete(b.waiting, body)

	for !body.doomed {
		needed := b.held + size - body.held + b.wantedByBetter(size-body.usual)
		switch {
		case needed <= b.limit:
			return nil
		case needed-b.doomed > b.limit:
			b.cutOffWorst(body, size)
		default:
			b.waiting[body] = size
			if err := b.awaitFreed(ctx); err != nil {
				return err
			}
		}
	}
	return ErrNoRoom
}

// wantedByBetter adds up what those bodies wait for that would outgrow their usual size by less than excess.
func (b *Budget) wantedByBetter(excess int) (wanted int) {
	for body, size := range b.waiting {
		if !body.doomed && size-body.usual < excess {
			wanted += size - body.held
		}
	}
	return wanted
}

func (b *Budget) hold(body *Body, size int) {
	b.held += size - body.held
	body.held = size
	b.growing[body] = true
}

// cutOffWorst dooms one body, which may be the one that asks for a size.
func (b *Budget) cutOffWorst(asking *Body, size int) {
	worst := asking
	worstExcess := size - asking.usual
	for body := range b.growing {
		if excess := body.held - body.usual; !body.doomed && excess > worstExcess {
			worst = body
			worstExcess = excess
		}
	}

	worst.doomed = true
	b.doomed += worst.held
	worst.cancel(ErrNoRoom)
}

// awaitFreed lets go of the lock while it waits.
func (b *Budget) awaitFreed(ctx context.Context) error {
	freed := b.freed
	b.mu.Unlock()
	defer b.mu.Lock()

	select {
	case <-freed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// settle takes a body out of the contest for room. It needs the lock, as do those below.
func (b *Budget) settle(body *Body) {
	delete(b.growing, body)
	if body.doomed {
		body.doomed = false
		b.doomed -= body.held
		close(b.freed)
		b.freed = make(chan struct{})
	}
}

// takeSpare returns the smallest that has the size, or nil.
func (b *Budget) takeSpare(size int) []byte {
	for ; size <= maxStep; size = roundUp(size + 1) {
		if spares := b.spares[size]; len(spares) > 0 {
			b.spares[size] = spares[:len(spares)-1]
			b.spareBytes -= size
			return spares[len(spares)-1]
		}
	}
	return nil
}

// keepSpare reports whether it has taken the mapping.
func (b *Budget) keepSpare(memory []byte) bool {
	if b.spareBytes+len(memory) > b.limit/spareShare {
		return false
	}
	b.spares[len(memory)] = append(b.spares[len(memory)], memory)
	b.spareBytes += len(memory)
	return true
}

func (b *Budget) dropSpares() {
	for _, spares := range b.spares {
		for _, memory := range spares {
			unmap(memory)
		}
	}
	clear(b.spares)
	b.spareBytes = 0
}

func unmap(memory []byte) {
	_ = unix.Munmap(memory) // it fails only for what is not a mapping
}
