package sidecar

import (
	"errors"
	"os"
	"time"

	"srtscope/internal/child"
)

// await waits for done or timeout and returns nil, or returns a signal to end.
func await(signals <-chan os.Signal, done <-chan struct{}, timeout <-chan time.Time) os.Signal {
	for {
		select {
		case <-done:
			return nil
		case <-timeout:
			return nil
		case signal := <-signals:
			if child.Ends(signal) {
				return signal
			}
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

var errStalled = errors.New("the disk has stalled")

// within runs work that touches the disk, and leaves it behind if it takes
// longer than patience: a system call on a stalled disk cannot be cancelled.
func within[T any](patience time.Duration, work func() (T, error)) (result T, err error) {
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
		return result, errStalled
	}
}
