package window

import (
	"math"
	"time"

	"golang.org/x/sys/unix"

	"srtscope/internal/maybe"
	"srtscope/schema"
)

// lifetimeSlackS is how far a client's bounds may stick out of its command's lifetime.
// It is far above what NTP leaves between two nodes.
const lifetimeSlackS = 0.25

// Lifetime is that of a client's command, on both clocks of its host.
type Lifetime struct {
	StartNS          int64 `json:"start_ns"`
	MonotonicStartNS int64 `json:"monotonic_start_ns"`
	// The ends are 0 while it runs.
	EndNS          int64 `json:"end_ns,omitempty"`
	MonotonicEndNS int64 `json:"monotonic_end_ns,omitempty"`
}

func (l Lifetime) ended() bool { return l.EndNS != 0 }

// Span takes its length from the monotonic clock, so that a step of the wall clock cannot make it negative.
func (l Lifetime) Span() Span {
	start := schema.Unix(l.StartNS)
	if !l.ended() {
		return Span{start, maybe.Unknown}
	}
	return Span{start, start + time.Duration(l.MonotonicEndNS-l.MonotonicStartNS).Seconds()}
}

// holds reports whether wall-clock bounds can be those of the command, even if the clock stepped while it ran.
func (l Lifetime) holds(bounds Span) bool {
	span := l.Span()
	stepS := schema.Unix(l.EndNS) - span.To

	earliest := span.From + min(stepS, 0) - lifetimeSlackS
	if bounds.From == math.Trunc(bounds.From) { // the client cuts its times to whole seconds
		earliest = math.Floor(earliest)
	}
	return bounds.From >= earliest && bounds.To <= span.To+max(stepS, 0)+lifetimeSlackS
}

// monotonicNS reads the clock of Python's perf_counter. Go's own readings of it count from the program's start.
func monotonicNS() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has this clock
	return now.Nano()
}
