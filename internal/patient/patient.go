// Package patient bounds the wait for work that cannot be cancelled, such as a
// system call on a stalled disk or a call into a hung GPU library.
package patient

import (
	"errors"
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
