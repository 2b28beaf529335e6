package client

import (
	"fmt"
	"math"
)

// maxExactGaps is how many gaps between chunks are kept one by one. More go into buckets.
const maxExactGaps = 1 << 20

// requestList gathers the requests of one run, and the gaps between their chunks.
type requestList struct {
	requests []Request
	tooMany  bool
	spare    Request // takes the writes to a request past the limit

	gaps    []float64
	owners  []gapOwner
	buckets *bucketed // nil until there are too many gaps
}

// gapOwner says whose the next gaps are. Those of a failed request do not count.
type gapOwner struct{ request, gaps int }

// at returns a request by its place, and adds it if it is the next.
func (l *requestList) at(place int) *Request {
	if place >= MaxRequests {
		l.tooMany = true
		return &l.spare
	}
	if place == len(l.requests) {
		l.requests = append(l.requests, unknownRequest())
	}
	return &l.requests[place]
}

// addGaps takes the gaps of the request at a place, and returns their sum.
func (l *requestList) addGaps(place int, gapsS []float64) (sumS float64) {
	request := l.at(place)
	if len(gapsS) == 0 || l.tooMany {
		return 0
	}

	request.LongestGapS = gapsS[0]
	for _, gapS := range gapsS {
		sumS += gapS
		if gapS > request.LongestGapS {
			request.LongestGapS = gapS
		}
	}

	l.gaps = append(l.gaps, gapsS...)
	l.owners = append(l.owners, gapOwner{place, len(gapsS)})
	if len(l.gaps) > maxExactGaps {
		// Whether a request failed may stand later in the file. So far, only its lack of output can tell.
		l.moveGapsToBuckets(func(r Request) bool { return r.OutputTokens != 0 })
	}
	return sumS
}

// takeGaps empties the list of gaps, and returns those of the requests that count. They are valid until the next addGaps.
func (l *requestList) takeGaps(counts func(Request) bool) []float64 {
	kept, rest := l.gaps[:0], l.gaps
	for _, owner := range l.owners {
		if counts(l.requests[owner.request]) {
			kept = append(kept, rest[:owner.gaps]...)
		}
		rest = rest[owner.gaps:]
	}

	l.gaps = l.gaps[:0]
	l.owners = l.owners[:0]
	return kept
}

func (l *requestList) moveGapsToBuckets(counts func(Request) bool) {
	if l.buckets == nil {
		l.buckets = &bucketed{}
	}
	for _, gapS := range l.takeGaps(counts) {
		l.buckets.add(gapS)
	}
}

func (l *requestList) gapDistribution() distribution {
	succeeded := func(r Request) bool { return r.OK }
	if l.buckets == nil {
		return sortInPlace(l.takeGaps(succeeded))
	}
	l.moveGapsToBuckets(succeeded)
	return l.buckets
}

// succeeded returns how many requests are OK.
func (l *requestList) succeeded() (count float64) {
	for _, request := range l.requests {
		if request.OK {
			count++
		}
	}
	return count
}

// latency returns one latency of the requests that succeeded.
func (l *requestList) latency(of func(Request) float64) distribution {
	var seconds []float64
	for _, request := range l.requests {
		if s := of(request); request.OK && !math.IsNaN(s) {
			seconds = append(seconds, s)
		}
	}
	return sortInPlace(seconds)
}

func (l *requestList) commonError() (commonest string) {
	counts := map[string]int{}
	for _, request := range l.requests {
		if request.OK || request.Error == cutOff {
			continue
		}
		counts[request.Error]++
		if counts[request.Error] > counts[commonest] {
			commonest = request.Error
		}
	}
	return commonest
}

// takeRequests gives a result its requests and, if those are all, the latencies that its client left out.
func (r *Result) takeRequests(l *requestList) {
	if l.tooMany {
		r.Loss = fmt.Sprintf("it has over %d requests, so they were left out", MaxRequests)
		return
	}
	if len(l.requests) == 0 {
		return
	}

	r.Requests = l.requests
	r.CommonError = l.commonError()
	r.AllRequests = l.succeeded() == orNaN(r.Completed)
	if !r.AllRequests {
		return
	}

	r.fillLatency(FirstToken, l.latency(func(r Request) float64 { return r.FirstTokenS }))
	r.fillLatency(PerToken, l.latency(func(r Request) float64 { return r.PerTokenS }))
	r.fillLatency(EndToEnd, l.latency(func(r Request) float64 { return r.EndToEndS }))
	r.fillLatency(BetweenChunks, l.gapDistribution())
}
