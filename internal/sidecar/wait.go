package sidecar

import (
	"context"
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

// repeatUntil reports whether the condition came to hold before ctx ended.
func repeatUntil(ctx context.Context, period time.Duration, condition func() bool) bool {
	for !condition() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(period):
		}
	}
	return true
}
