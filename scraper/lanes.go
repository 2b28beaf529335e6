package scraper

import "time"

// laneCount bodies are enough to keep the journal busy.
const laneCount = 8

// lanePatience counts from the start of a request. A slow disk or server costs the others no more, and so no tick.
func lanePatience(opts Options) time.Duration {
	return min(opts.Interval/5, opts.Timeout/2, time.Second)
}

// passage is one body's way from the network to the disk, which leads through one of a few lanes. Bodies arrive
// faster than they are stored, so without lanes a whole tick of them would lie in memory.
type passage struct {
	lanes    chan struct{}
	deadline time.Time

	hasLane bool
	waited  time.Duration
}

// awaitLane is called once a server has answered, before its body is read.
func (p *passage) awaitLane() {
	if p.hasLane {
		return
	}
	began := time.Now()
	late := time.NewTimer(p.deadline.Sub(began))
	defer late.Stop()

	select {
	case p.lanes <- struct{}{}:
		p.hasLane = true
	case <-late.C:
	}
	p.waited += time.Since(began)
}

func (p *passage) end() {
	if p.hasLane {
		<-p.lanes
	}
}
