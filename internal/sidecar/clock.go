package sidecar

import (
	"time"

	"srtscope/schema"
)

// minClockStep is far above what NTP slews in a second (0.5 ms), and above the
// noise between two readings of the clocks.
const minClockStep = 100 * time.Millisecond

// clockWatch compares the wall clock with the monotonic one, each second.
type clockWatch struct{ quit, done chan struct{} }

func watchClock(wallClock func() int64, stepped func(schema.ClockStep)) *clockWatch {
	wall, mono := readClocks(wallClock)
	compare := func() {
		newWall, newMono := readClocks(wallClock)
		step := time.Duration(newWall-wall) - newMono.Sub(mono)
		if step.Abs() >= minClockStep {
			stepped(schema.ClockStep{BeforeNS: wall, AfterNS: newWall, StepS: step.Seconds()})
		}
		wall, mono = newWall, newMono
	}

	w := &clockWatch{quit: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for {
			select {
			case <-w.quit:
				compare()
				return
			case <-time.After(time.Second):
				compare()
			}
		}
	}()
	return w
}

// readClocks reads both clocks at one moment. It tries again if the goroutine
// was held up between them, which would look like a step.
func readClocks(wallClock func() int64) (wall int64, mono time.Time) {
	for range 10 {
		mono = time.Now()
		wall = wallClock()
		if time.Since(mono) < minClockStep/10 {
			break
		}
	}
	return wall, mono
}

func (w *clockWatch) stop() {
	close(w.quit)
	<-w.done
}
