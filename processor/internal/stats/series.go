package stats

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
	"srtscope/processor/internal/signals"
)

// Series follows every series of a pass through every window. A TYPE line may come
// at any time, so each is followed both as a counter and as a gauge.
type Series struct {
	windows windowFinder

	endpoints []*seriesEndpoint // by index
	groups    []*SeriesGroup    // by number
	passed    []*SeriesGroup    // in the order in which their endpoints did
	touched   []touchedGroup    // by the current scrape

	states  *paged.Array[seriesState] // by ID
	entries *paged.Array[SeriesInWindow]

	plainOnly bool // keeps it off the fast path, for the test that holds the two equal
}

// SeriesGroup is one endpoint in one window.
type SeriesGroup struct {
	Endpoint *capture.Endpoint
	Window   *window.Window

	number int32
	// The endpoint's scrapes for the window reach from fromNS to toNS.
	fromNS, toNS int64
	passed       bool // no later scrape touches the window
	touchedPlace int  // in Series.touched, when it last was

	firstEntry, lastEntry entryLink
}

type seriesEndpoint struct {
	lastNS      int64
	lastAttempt int
	restartedNS int64

	open   map[*window.Window]*SeriesGroup
	climbs climbs
}

// touchedGroup is a group, and how the current scrape lies to its window.
type touchedGroup struct {
	*SeriesGroup
	interval    *Interval
	hasInterval bool
	inside      bool

	entry *SeriesInWindow // of the current sample's series; nil if that has none yet
}

// NewSeries keeps what it learns in store.
func NewSeries(windows *window.Index, store *paged.Store) *Series {
	return &Series{
		windows: newWindowFinder(windows),
		states:  paged.NewArray[seriesState](store),
		entries: paged.NewArray[SeriesInWindow](store),
	}
}

// Add takes one scrape. restarted says that the endpoint's known counters show a restart.
func (t *Series) Add(s *capture.Scrape, restarted bool) {
	e := t.endpoint(s.Endpoint)
	repeated := (s.Superseded && !s.Covered) || s.TimestampNS <= e.lastNS
	if repeated || len(s.Values) == 0 || t.windows.empty {
		return
	}

	fromNS := cmp.Or(e.lastNS, s.TimestampNS)
	if s.Attempt() != e.lastAttempt { // what happened between two attempts is no window's
		fromNS = s.TimestampNS
	}
	e.lastNS = s.TimestampNS
	e.lastAttempt = s.Attempt()
	if restarted {
		e.restartedNS = s.TimestampNS
	}

	t.touched = t.touched[:0]
	if !s.Superseded {
		t.findTouched(e, s, fromNS)
	}

	if t.keepClimbing(e, s) {
		t.addSteady(e, s)
	} else {
		for place := range s.Values {
			t.addSample(e, s, place)
		}
	}
	t.closePassed(e)
}

func (t *Series) endpoint(of *capture.Endpoint) *seriesEndpoint {
	for len(t.endpoints) <= of.Index {
		t.endpoints = append(t.endpoints, &seriesEndpoint{open: map[*window.Window]*SeriesGroup{}})
	}
	return t.endpoints[of.Index]
}

func (t *Series) findTouched(e *seriesEndpoint, s *capture.Scrape, fromNS int64) {
	nowNS := s.TimestampNS
	for w := range t.windows.touching(fromNS, nowNS+1, s.Attempt()) { // a scrape on a bound is inside
		group := e.open[w]
		if group == nil {
			group = &SeriesGroup{Endpoint: s.Endpoint, Window: w, number: int32(len(t.groups)), fromNS: fromNS}
			e.open[w] = group
			t.groups = append(t.groups, group)
		}

		group.toNS = nowNS
		group.touchedPlace = len(t.touched)
		t.touched = append(t.touched, touchedGroup{
			SeriesGroup: group,
			interval:    NewInterval(fromNS, nowNS, w),
			hasInterval: fromNS < nowNS && nowNS > earliestNS(w),
			inside:      holds(w, nowNS),
		})
	}
}

// addSample takes the sample at a place in the scrape, and returns where its series then stands.
func (t *Series) addSample(e *seriesEndpoint, s *capture.Scrape, place int) *seriesState {
	id := s.List.IDs[place]
	state := t.states.At(id)
	beganNaN := state.seen && state.lastNS == 0
	state.seen = true

	m := move{value: s.Values[place]}
	if maybe.Known(m.value) {
		state.moveTo(&m, e)
		if beganNaN {
			m.step = signals.Odd
		}
	}

	t.findTouchedEntries(state)
	for i := range t.touched {
		group := &t.touched[i]
		if group.entry == nil {
			group.entry = t.addEntry(state, group.SeriesGroup, SeriesInWindow{ID: id, Metric: s.List.Metrics[place]})
		}
		group.entry.add(&m, group)
		group.entry = nil
	}
	return state
}

func (t *Series) closePassed(e *seriesEndpoint) {
	for _, group := range t.touched {
		if group.toNS >= latestNS(group.Window) {
			group.passed = true
			t.passed = append(t.passed, group.SeriesGroup)
			delete(e.open, group.Window)
		}
	}
}

// Finish follows the pass. It ends the windows that some endpoint never passed.
func (t *Series) Finish() {
	byID := func(a, b *SeriesGroup) int { return cmp.Compare(*a.Window.WindowID, *b.Window.WindowID) }
	for _, e := range t.endpoints {
		t.endClimbs(&e.climbs)
		t.passed = append(t.passed, slices.SortedFunc(maps.Values(e.open), byID)...)
	}
	t.endpoints = nil
}

// All follows Finish. It yields the series of one group after the other, through a paged.View.
func (t *Series) All() iter.Seq2[*SeriesGroup, *SeriesInWindow] {
	return func(yield func(*SeriesGroup, *SeriesInWindow) bool) {
		entries := t.entries.NewView()
		for _, group := range t.passed {
			for link := group.firstEntry; link != 0; {
				entry := entries.At(link.place())
				if !yield(group, entry) {
					return
				}
				link = entry.nextInGroup
			}
		}
	}
}
