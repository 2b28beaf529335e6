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
	id, index int // the source's, and the node's

	mu       sync.Mutex
	readings map[string]source.Reading // never changed, only replaced
	err      error
	reported map[string]bool // metrics whose absence was logged
}

// sample reads each GPU until ctx ends. It returns once all have been read, or after one maximum age.
func (n *node) sample(ctx context.Context) {
	period := n.opts.Interval
	if n.name == engine.SourceDCGM { // it samples on its own clock, and we only fetch
		period /= 2
	}
	first := make(chan struct{}, len(n.gpus))
	for _, g := range n.gpus {
		n.sampling.Go(func() {
			ticker := time.NewTicker(period)
			defer ticker.Stop()
			g.set(n.Read(g.id))
			for first <- struct{}{}; ; g.set(n.Read(g.id)) {
				select {
				case <-ctx.Done():
					return
				case <-ticker.C:
				}
			}
		})
	}
	late := time.After(maxAge * n.opts.Interval)
	for range n.gpus {
		select {
		case <-first:
		case <-late:
			return
		}
	}
}

func (g *gpu) set(readings map[string]source.Reading, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.readings, g.err = readings, err
}

// fresh returns the GPU's readings that are young enough, and logs each metric the first time it is missing.
func (n *node) fresh(g *gpu) map[string]source.Reading {
	g.mu.Lock()
	defer g.mu.Unlock()
	fresh, why := map[string]source.Reading{}, "blank or not supported"
	var missing []string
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
			g.reported[m.name], missing = true, append(missing, m.name)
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
