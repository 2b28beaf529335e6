package chart

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/processor/internal/run"
)

func sampled(room int, requests []run.Request) (s *sample, indexes []int64) {
	s = newSample(room)
	for _, r := range requests {
		s.add(r)
	}
	for _, r := range s.finish() {
		indexes = append(indexes, r.Index)
	}
	return s, indexes
}

func ordinary(count int) (requests []run.Request) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		requests = append(requests, run.Request{
			Index: int64(i), OK: true, TTFTS: new(random.Float64()), E2ES: new(random.Float64()), Waiting: new(random.Float64()),
		})
	}
	return requests
}

func TestRequestsThatFitAreAllKept(t *testing.T) {
	_, indexes := sampled(100, ordinary(100))
	assert.Len(t, indexes, 100)
}

func TestThinningKeepsTheSlowestThePeaksAndAFailure(t *testing.T) {
	requests := ordinary(100_000)
	var wanted []int64
	for i := range slowestKept { // neighbours, so that they share a stretch
		requests[50_001+i].TTFTS = new(float64(10 + i))
		wanted = append(wanted, int64(50_001+i))
	}
	requests[777].E2ES = new(9.0)
	requests[31_337].Waiting = new(9.0)
	requests[99_999] = run.Request{Index: 99_999, Error: new("refused")}

	for _, room := range []int{minRequestsOfWindow, 1000} {
		s, indexes := sampled(room, requests)
		assert.Subset(t, indexes, append(wanted, 777, 31_337, 99_999))
		assert.LessOrEqual(t, len(indexes), room)
		assert.Greater(t, len(indexes), room/3, "it uses its room")
		assert.True(t, slices.IsSorted(indexes))
		assert.Equal(t, []ErrorCount{{"refused", 1}}, commonest(s.errors))
	}
}
