package sidecar

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// firstTickGCPercent lets the first tick make its goroutines and buffers, which all stay, without a collection.
	firstTickGCPercent = 800
	minGarbage         = 1 << 20
)

// garbageCollector collects between ticks. Left alone, Go collects while memory is being
// allocated, which is during a tick: with hundreds of targets that doubles the delay of the last request.
type garbageCollector struct {
	release    func() // gives Go its usual setting back; only its first call stops the world
	quit, done chan struct{}
}

// holdGarbage precedes the first tick. collectBetweenTicks or release must follow.
func holdGarbage() *garbageCollector {
	usualPercent := debug.SetGCPercent(firstTickGCPercent)
	return &garbageCollector{
		release: sync.OnceFunc(func() { debug.SetGCPercent(usualPercent) }),
		quit:    make(chan struct{}),
		done:    make(chan struct{}),
	}
}

// collectBetweenTicks is called at a tick, and goes on until stop.
func (g *garbageCollector) collectBetweenTicks(interval time.Duration) {
	next := time.Now().Add(min(interval, time.Second) / 2)
	go func() {
		defer close(g.done)
		defer g.release()
		for {
			select {
			case <-g.quit:
				return
			case <-time.After(time.Until(next)):
			}

			if collectionIsNear() {
				runtime.GC()
			}
			g.release() // the first tick is over
			for !next.After(time.Now()) {
				next = next.Add(interval)
			}
		}
	}()
}

// collectionIsNear reports whether the heap is half way from the last collection to Go's next.
func collectionIsNear() bool {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	live := heap[0].Value.Uint64()
	return heap[1].Value.Uint64() >= live+max(live/2, minGarbage)
}

func (g *garbageCollector) stop() {
	close(g.quit)
	<-g.done
}
