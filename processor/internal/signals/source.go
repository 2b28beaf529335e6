package signals

// A signal may have several sources. These choose the best one that an endpoint has.

// source is a sourceRule on one endpoint.
type source struct {
	*sourceRule
	has    uint32 // the bits of the parts that its last scrape had
	scrape int64  // the number of that scrape
	usable bool   // some scrape had all that it needs
}

func (e *endpoint) source(r rule) *source {
	return findOrAdd(e.sources, r.source, func() *source { return &source{sourceRule: r.source} })
}

// notePart records that the current scrape has a part of a source, which may make that the one in use.
func (t *Tracker) notePart(e *endpoint, s *source, bit uint32) {
	if s.scrape != t.scrape {
		s.scrape = t.scrape
		s.has = 0
	}
	s.has |= bit

	if s.has&s.needs != s.needs {
		return
	}

	s.usable = true
	if best := e.inUse[s.signal]; best == nil || s.rank < best.rank {
		e.inUse[s.signal] = s
	}
}

func (e *endpoint) uses(s *source) bool { return e.inUse[s.signal] == s }

// mayUse reports whether a window may come to choose a source of a counter: it is the best so far, or may yet become that.
func (e *endpoint) mayUse(s *source) bool {
	best := e.inUse[s.signal]
	return best == nil || s.rank <= best.rank || s.signal.TakesMost()
}
