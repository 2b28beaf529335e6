package sidecar

import (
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
