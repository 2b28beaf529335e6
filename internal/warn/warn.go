// Package warn logs warnings and folds their repeats into a count.
package warn

import (
	"fmt"
	"log/slog"
	"sync"
	"time"
)

const (
	// reminder is how often a warning that keeps coming is logged again.
	reminder = time.Minute
	// maxKinds bounds memory if keys vary without end; further ones fold together.
	maxKinds = 10_000
)

// Log is safe for concurrent use.
type Log struct {
	logger *slog.Logger

	mu    sync.Mutex
	byKey map[string]*warning
	all   []*warning
}

type warning struct {
	message string
	count   int
	logged  time.Time
}

// New returns a Log that writes to logger.
func New(logger *slog.Logger) *Log {
	return &Log{logger: logger, byKey: map[string]*warning{}}
}

// Warnf logs a warning. Warnings with the same text are repeats.
func (l *Log) Warnf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	l.Keyed(message, message)
}

// Keyed logs a warning. Warnings with the same key are repeats, whatever their text.
func (l *Log) Keyed(key, message string) {
	text, due := l.note(key, message)
	if due {
		l.logger.Warn(text) // it may be slow, so not under the lock
	}
}

// note counts a warning, and reports whether it is to be logged now.
func (l *Log) note(key, message string) (text string, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()

	if l.byKey[key] == nil && len(l.all) >= maxKinds {
		key = ""
	}
	w := l.byKey[key]
	if w == nil {
		w = &warning{}
		l.byKey[key] = w
		l.all = append(l.all, w)
	}

	w.message = message
	w.count++
	if w.count > 1 && time.Since(w.logged) < reminder {
		return "", false
	}
	w.logged = time.Now()
	return w.String(), true
}

// All returns each warning once, with its count, in order of first appearance.
func (l *Log) All() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	messages := make([]string, len(l.all))
	for i, w := range l.all {
		messages[i] = w.String()
	}
	return messages
}

func (w *warning) String() string {
	if w.count == 1 {
		return w.message
	}
	return fmt.Sprintf("%s (%d times)", w.message, w.count)
}
