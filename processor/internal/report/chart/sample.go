package chart

import (
	"cmp"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
)

// sample thins the requests of a window as they come, in memory that does not grow with them.
//
// It cuts them into stretches, in the client's order. Of each it keeps the first, which stands for the usual request,
// the first that failed, and the highest in each of the peaks. It also keeps the slowest few of the whole window.
type sample struct {
	room    int
	stretch int64 // its length in requests, which doubles until they fit
	kept    []run.Request

	count, failed int64
	errors        map[string]int64
}

// peaks are the measures whose highest values stay. The first three are the latencies.
var peaks = []func(*run.Request) *float64{
	func(r *run.Request) *float64 { return r.TTFTS },
	func(r *run.Request) *float64 { return r.TPOTS },
	func(r *run.Request) *float64 { return r.E2ES },
	func(r *run.Request) *float64 { return r.Waiting },
	func(r *run.Request) *float64 { return r.KVUsage },
}

const (
	latencyPeaks = 3
	slowestKept  = 10
	// maxErrorKinds bounds the memory of a client whose errors all differ.
	maxErrorKinds = 1000
)

func newSample(room int) *sample { return &sample{room: room, stretch: 1, errors: map[string]int64{}} }

func (s *sample) add(r run.Request) {
	s.count++
	if !r.OK {
		s.failed++
		text := maybe.Text(r.Error)
		if len(s.errors) < maxErrorKinds || s.errors[text] > 0 {
			s.errors[text]++
		}
	}

	s.kept = append(s.kept, r)
	if len(s.kept) >= 4*s.room {
		s.thin()
	}
}

func (s *sample) finish() []run.Request {
	s.thin()
	return s.kept
}

func (s *sample) thin() {
	for len(s.kept) > s.room {
		keep := make([]bool, len(s.kept))
		s.markStretches(keep)
		for _, latency := range peaks[:latencyPeaks] {
			s.markSlowest(keep, latency)
		}

		count := 0
		for i, r := range s.kept {
			if keep[i] {
				s.kept[count] = r
				count++
			}
		}
		s.kept = s.kept[:count]

		if count > s.room {
			s.stretch *= 2
		}
	}
}

func (s *sample) markStretches(keep []bool) {
	for first := 0; first < len(s.kept); {
		end := first + 1
		for end < len(s.kept) && s.kept[end].Index/s.stretch == s.kept[first].Index/s.stretch {
			end++
		}
		stretch := s.kept[first:end]

		keep[first] = true
		if failed := slices.IndexFunc(stretch, func(r run.Request) bool { return !r.OK }); failed >= 0 {
			keep[first+failed] = true
		}
		for _, peak := range peaks {
			keep[first+highest(stretch, peak)] = true
		}
		first = end
	}
}

// highest returns the place of the first among equals.
func highest(requests []run.Request, measure func(*run.Request) *float64) (place int) {
	for i := range requests {
		if cmp.Less(maybe.Of(measure(&requests[place])), maybe.Of(measure(&requests[i]))) {
			place = i
		}
	}
	return place
}

func (s *sample) markSlowest(keep []bool, latency func(*run.Request) *float64) {
	valueAt := func(place int) float64 { return maybe.Of(latency(&s.kept[place])) }

	var slowest []int // from the slowest on
	for place := range s.kept {
		rank := len(slowest)
		for rank > 0 && cmp.Less(valueAt(slowest[rank-1]), valueAt(place)) {
			rank--
		}
		if rank < slowestKept {
			slowest = slices.Insert(slowest, rank, place)
			slowest = slowest[:min(len(slowest), slowestKept)]
		}
	}

	for _, place := range slowest {
		keep[place] = true
	}
}
