package stats

import (
	"srtscope/internal/window"
	"srtscope/processor/internal/paged"
)

// tallyShelf keeps the tallies of the windows that a server has passed, so that they take no memory.
type tallyShelf struct {
	tallies *paged.Array[tallyInWindow]
	view    *paged.View[tallyInWindow]
}

// parkedTallies is where those of one server and window lie on the shelf.
type parkedTallies struct{ first, count int32 }

func newTallyShelf(store *paged.Store) *tallyShelf {
	tallies := paged.NewArray[tallyInWindow](store)
	return &tallyShelf{tallies: tallies, view: tallies.NewView()}
}

// park moves a window's tallies to the shelf: to where they were before, unless they have become more.
func (s *tallyShelf) park(seen *serverWindow) {
	if count := int32(len(seen.tallies)); count > seen.parked.count {
		seen.parked = parkedTallies{first: s.tallies.Len(), count: count}
		for range count {
			s.tallies.Append(tallyInWindow{})
		}
	}

	for i, tally := range seen.tallies {
		*s.tallies.At(seen.parked.first + int32(i)) = tally
	}
	seen.tallies = nil
}

// takeBack is for a window that the pass has more for, as when a counter returns after a gap.
func (s *tallyShelf) takeBack(seen *serverWindow) {
	for i := range seen.parked.count {
		seen.tallies = append(seen.tallies, *s.tallies.At(seen.parked.first + i))
	}
}

// read follows the pass. It gives a window a copy of its tallies, settled.
func (s *tallyShelf) read(seen *serverWindow) {
	seen.tallies = make([]tallyInWindow, seen.parked.count)
	for i := range seen.parked.count {
		seen.tallies[i] = *s.view.At(seen.parked.first + i)
	}
	seen.settleTallies()
}

// lend reads the tallies of some processes in w, until the function that it returns is called.
func (s *tallyShelf) lend(processes []*process, w *window.Window) (giveBack func()) {
	var lent []*serverWindow
	for _, p := range processes {
		for _, server := range p.servers {
			lent = append(lent, server.windows[w])
			s.read(server.windows[w])
		}
	}

	return func() {
		for _, seen := range lent {
			seen.tallies = nil
		}
	}
}

// open returns what a server has done in a window so far, with its tallies in memory.
func (ss *Servers) open(s *Server, w *window.Window) *serverWindow {
	if s.windows[w] == nil {
		s.windows[w] = &serverWindow{window: w}
	}

	seen := s.windows[w]
	if !seen.isOpen {
		seen.isOpen = true
		ss.shelf.takeBack(seen)
		s.open = append(s.open, seen)
	}
	return seen
}

// parkUpTo parks the tallies of the server's windows that had ended at a time.
func (ss *Servers) parkUpTo(s *Server, ns int64) {
	stillOpen := s.open[:0]
	for _, seen := range s.open {
		seen.isOpen = latestNS(seen.window) > ns
		if seen.isOpen {
			stillOpen = append(stillOpen, seen)
		} else {
			ss.shelf.park(seen)
		}
	}
	s.open = stillOpen
}
