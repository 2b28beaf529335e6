package scraper

import (
	"context"
	"slices"
	"sync"
	"time"

	"srtscope/internal/fetch"
)

// connectPatience is how long a host that does not answer may delay the first tick.
const connectPatience = 500 * time.Millisecond

// shareConnections lets every target keep a connection if there are descriptors for that.
// Otherwise some do, the GPU exporters first, and the others take turns to open one.
func (s *Scraper) shareConnections() {
	spare := fetch.SpareConnections()
	if len(s.targets) <= spare {
		return
	}
	s.opts.Warnf("there are %d targets and file descriptors for %d connections, so targets take turns and may miss ticks: "+
		"raise `ulimit -n`, or split them with --shard", len(s.targets), spare)

	kept := spare / 2
	turns := make(chan struct{}, fetch.RequestsWithin(spare-kept))

	var exporters, servers []*target
	for _, t := range s.targets {
		if t.isExporter() {
			exporters = append(exporters, t)
		} else {
			servers = append(servers, t)
		}
	}

	for _, t := range slices.Concat(exporters, servers)[kept:] {
		t.turns = turns
		t.endpoint.HangUpEachTime()
	}
}

// connect opens the connections that are kept, so that the first tick is as punctual as the others.
func (s *Scraper) connect() {
	ctx, cancel := context.WithTimeout(context.Background(), connectPatience)
	defer cancel()

	var connecting sync.WaitGroup
	for _, t := range s.targets {
		if t.turns == nil {
			connecting.Go(func() { t.endpoint.Connect(ctx) })
		}
	}
	connecting.Wait()
}

// takeTurn waits until the target may open a connection. The others wait in turn, so none waits for ever.
func (t *target) takeTurn() (done func()) {
	if t.turns == nil {
		return func() {}
	}
	t.turns <- struct{}{}
	return func() { <-t.turns }
}
