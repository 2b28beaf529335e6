package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastGCPercent is low because most of a large heap is a few buffers that live throughout.
	// The default would let as much garbage again pile up.
	leastGCPercent = 20
	// mostGCPercent bounds the harm when a busy machine runs the cleanup late, and the setting outlasts the small heap that it was for.
	mostGCPercent = 150
	// leastHeapBytes is about what a pass needs anyway. Each collection takes some
	// milliseconds however small the heap, so there are few on the way there.
	leastHeapBytes = 48 << 20
	// smallHeapBytes is the least heap to which Go applies the percentage.
	smallHeapBytes = 4 << 20
)

// paceCollector sets how far the heap may grow before the next collection, now and after each one.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	liveBytes := max(int(live[0].Value.Uint64()), smallHeapBytes)
	percent := 100*leastHeapBytes/liveBytes - 100
	debug.SetGCPercent(min(max(percent, leastGCPercent), mostGCPercent))

	// The next collection frees this, and so calls again. Go packs tiny objects together, unless they hold a pointer.
	garbage := new(*byte)
	runtime.AddCleanup(garbage, func(struct{}) { paceCollector() }, struct{}{})
}
