package fetch

import (
	"errors"
	"sync"
	"time"

	"srtscope/internal/budget"
)

const (
	// secondChanceEvery paces the full reads of servers whose last body was given up, all together.
	// Each may take MaxBody from the node's network and cores.
	secondChanceEvery = time.Second
	// modestBody is always read.
	modestBody = 1 << 20
)

// allowances is what the allowances of a run share.
type allowances struct {
	maxBody int64

	mu               sync.Mutex
	largestWhole     int
	nextSecondChance time.Time
}

// allowance says how much of a server's next body is read, so that one which never ends is not read in full at every tick.
type allowance struct {
	shared    *allowances
	usualSize int // of its last whole body

	// Until secondChance, a body that outgrows its limit fails with givenUp.
	secondChance time.Time
	givenUp      error
	// crowdedOut means that memory ran out, and its body is not known to be larger than those of other servers.
	crowdedOut bool
}

func (a *allowance) limit() int64 {
	if !time.Now().Before(a.secondChance) {
		return a.shared.maxBody
	}

	expected := a.usualSize
	if a.crowdedOut {
		a.shared.mu.Lock()
		expected = a.shared.largestWhole
		a.shared.mu.Unlock()
	}
	return min(a.shared.maxBody, int64(max(modestBody, 2*expected)))
}

func (a *allowance) noteWhole(size int) {
	a.usualSize = size

	a.shared.mu.Lock()
	defer a.shared.mu.Unlock()
	a.shared.largestWhole = max(a.shared.largestWhole, size)
}

// noteFailure takes the error of a read under a limit, and returns the one to report.
func (a *allowance) noteFailure(err error, limit int64) error {
	tooLarge := errors.Is(err, budget.ErrTooLarge)
	if limit < a.shared.maxBody && tooLarge {
		a.crowdedOut = false
		return a.givenUp
	}

	isWaiting := time.Now().Before(a.secondChance)
	if !isWaiting && (tooLarge || errors.Is(err, budget.ErrNoRoom)) {
		a.secondChance = a.shared.bookSecondChance()
		a.givenUp = err
		a.crowdedOut = !tooLarge
	}
	return err
}

func (s *allowances) bookSecondChance() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()

	at := time.Now()
	if at.Before(s.nextSecondChance) {
		at = s.nextSecondChance
	}
	s.nextSecondChance = at.Add(secondChanceEvery)
	return at
}
