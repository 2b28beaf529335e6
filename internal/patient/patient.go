// Package patient bounds the wait for work that cannot be cancelled, such as a
// system call on a stalled disk or a call into a hung GPU library.
package patient

import (
	"errors"
	"sync/atomic"
	"time"
)

// ErrStalled means that the work was left behind, still running.
var ErrStalled = errors.New("it has stalled")

// Do returns the outcome of work, or ErrStalled if that takes longer than patience.
func Do[T any](patience time.Duration, work func() (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := work()
		done <- outcome{result, err}
	}()

	select {
	case o := <-done:
		return o.result, o.err
	case <-time.After(patience):
		return result, ErrStalled
	}
}

// Run is Do for work without a result.
func Run(patience time.Duration, work func() error) error {
	_, err := Do(patience, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// RunWhileAlive is Run for work of any length. It is left behind once it has not called alive for a whole period of patience.
func RunWhileAlive(patience time.Duration, work func(alive func()) error) error {
	var alive atomic.Bool
	done := make(chan error, 1)
	go func() { done <- work(func() { alive.Store(true) }) }()

	for {
		select {
		case err := <-done:
			return err
		case <-time.After(patience):
			if !alive.Swap(false) {
				return ErrStalled
			}
		}
	}
}
