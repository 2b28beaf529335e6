package patient

import (
	"io"
	"sync"
	"time"
)

const (
	// writePatience is far longer than a reader that is still there takes to make room.
	writePatience = time.Second
	maxBacklog    = 4 << 20
)

// Writer is a log that cannot hold its program up: a pipe that nobody reads, a terminal after
// Ctrl-S, or a file on a stalled disk. While the log is stalled, text waits in memory up to a limit.
type Writer struct {
	to io.Writer

	mu      sync.Mutex
	backlog []byte
	drained chan struct{} // closed when the backlog has been written; nil while nothing is being written
	stalled bool
}

// NewWriter returns a Writer for to. Flush should follow its last use.
func NewWriter(to io.Writer) *Writer { return &Writer{to: to} }

// Write returns once p is written, unless the log has stalled. It never fails.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	if len(w.backlog) < maxBacklog {
		w.backlog = append(w.backlog, p...)
	}
	if w.drained == nil {
		w.drained = make(chan struct{})
		go w.drain()
	}
	stalled := w.stalled
	w.mu.Unlock()

	if !stalled {
		w.Flush(writePatience)
	}
	return len(p), nil
}

// Flush waits at most patience for the backlog to be written.
func (w *Writer) Flush(patience time.Duration) {
	w.mu.Lock()
	drained := w.drained
	w.mu.Unlock()
	if drained == nil {
		return
	}

	select {
	case <-drained:
	case <-time.After(patience):
		w.mu.Lock()
		w.stalled = w.drained == drained
		w.mu.Unlock()
	}
}

func (w *Writer) drain() {
	for text := w.takeBacklog(); text != nil; text = w.takeBacklog() {
		_, _ = w.to.Write(text) // there is nowhere to tell of a log that fails
	}
}

// takeBacklog returns nil, and ends the draining, if there is none.
func (w *Writer) takeBacklog() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()

	text := w.backlog
	w.backlog = nil
	if text == nil {
		close(w.drained)
		w.drained = nil
		w.stalled = false
	}
	return text
}
