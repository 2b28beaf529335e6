package agent

import (
	"context"
	"strings"
	"sync"
	"time"

	"srtscope/dcgm/agent/internal/source"
	"srtscope/internal/engine"
)

// maxAge is in intervals. An older reading is withheld, since repeating it would pass it off as new.
const maxAge = 3

// gpu is one GPU and its last readings.
type gpu struct {
	source.Identity
	id        int       // the source's
	index     int       // the node's, under the node's lock
	since     time.Time // when it was identified
	firstRead chan struct{}

	mu       sync.Mutex
	readings map[string]source.Reading // never changed, only replaced
	err      error
	split    bool            // by MIG, when it last said
	reported map[string]bool // metrics whose absence was logged
}

// sample reads a GPU until ctx ends.
func (n *node) sample(ctx context.Context, g *gpu) {
	period := n.opts.Interval
	if n.name == engine.SourceDCGM { // it samples on its own clock, and we only fetch
		period /= 2
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()

	n.read(g)
	close(g.firstRead)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			n.read(g)
		}
	}
}

// awaitReadings returns once every identified GPU has been read, or after one maximum age.
func (n *node) awaitReadings() {
	late := time.After(maxAge * n.opts.Interval)
	for _, g := range n.identified() {
		select {
		case <-g.firstRead:
		case <-late:
			return
		}
	}
}

func (n *node) read(g *gpu) {
	readings, err := n.Read(g.id)

	g.mu.Lock()
	defer g.mu.Unlock()
	g.readings = readings
	g.err = err
	if mode, known := readings[source.MIGMode]; known {
		if mode.Value != 0 && !g.split {
			n.opts.Logger.Warn("MIG has split a GPU: its power is the whole board's, and is marked so that no worker is charged with it",
				"uuid", g.UUID)
		}
		g.split = mode.Value != 0
	}
}

// wasRead needs g.mu.
func (g *gpu) wasRead() bool { return g.readings != nil || g.err != nil }

func (g *gpu) isSplit() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.split
}

// fresh returns the GPU's readings that are young enough, and logs each metric the first time it is missing.
func (n *node) fresh(g indexedGPU) map[string]source.Reading {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.wasRead() && time.Since(g.since) <= maxAge*n.opts.Interval {
		return nil // it has only just joined
	}

	fresh := map[string]source.Reading{}
	var missing []string // for the first time
	why := "blank or not supported"
	for _, m := range metrics {
		r, known := g.readings[m.name]
		if known && time.Since(r.At) <= maxAge*n.opts.Interval {
			fresh[m.name] = r
			continue
		}
		if known || g.readings == nil {
			why = "no new reading: the library hangs, or has stopped sampling"
		}
		if !g.reported[m.name] {
			g.reported[m.name] = true
			missing = append(missing, m.name)
		}
	}

	if g.err != nil {
		why = g.err.Error()
	}
	if missing != nil {
		n.opts.Logger.Warn("readings are left out", "gpu", g.index, "why", why, "metrics", strings.Join(missing, ","))
	}
	return fresh
}
