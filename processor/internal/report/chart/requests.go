package chart

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
)

// The requests that the page has room for, at about 45 bytes each.
const (
	maxRequests         = 12_000
	minRequestsOfWindow = 60
	maxRequestWindows   = maxRequests / minRequestsOfWindow
	maxErrors           = 5
)

// Requests are those of one window, as columns in order of X.
type Requests struct {
	Window int `json:"window"`
	// Count and Failed are of all that the client recorded, of which the columns may have fewer.
	Count  int64 `json:"count"`
	Failed int64 `json:"failed"`
	// Errors has the commonest.
	Errors []ErrorCount `json:"errors"`

	// X is a time if Timed, and else the request's number in the client's order.
	Timed bool     `json:"timed"`
	X     []Exact  `json:"x"`
	TTFT  []Number `json:"ttft"` // these three are in ms
	TPOT  []Number `json:"tpot"`
	E2E   []Number `json:"e2e"`
	// FailedAt has the places of those that failed.
	FailedAt []int `json:"failedAt"`

	Running []Number `json:"running"`
	Waiting []Number `json:"waiting"`
	KVUsage []Number `json:"kv"` // in percent
}

// ErrorCount is how many requests failed with one error.
type ErrorCount struct {
	Error string `json:"error"`
	Count int64  `json:"count"`
}

// Number is short in JSON, and null if it is unknown.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return timeline.AppendNumber(nil, float64(n)), nil }

// Exact has every digit in JSON, and is null if it is unknown.
type Exact float64

// MarshalJSON implements json.Marshaler.
func (e Exact) MarshalJSON() ([]byte, error) {
	if !maybe.Known(float64(e)) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(e), 'g', -1, 64), nil
}

// WindowRequests is the chart of a window's requests.
var WindowRequests Kind = requestsKind{}

type requestsKind struct{}

func (requestsKind) links(c *Charts, at Place) []Link {
	if !slices.ContainsFunc(c.Requests, func(r *Requests) bool { return r.Window == at.Window }) {
		return nil
	}
	return []Link{{Text: "Each request", Chart: "requests-latency", Window: at.Window}}
}

// readRequests gives each window an equal share of the room.
func (c *Charts) readRequests() error {
	places := map[string]int{}
	for place, w := range slices.Backward(c.run.Windows) {
		if w.WindowID != nil {
			places[*w.WindowID] = place
		}
	}
	room := max(maxRequests/max(len(places), 1), minRequestsOfWindow)

	samples := map[string]*sample{} // by window
	for request, err := range c.run.Requests() {
		if err != nil {
			return err
		}

		id := *cmp.Or(request.WindowID, new(""))
		if _, isKnown := places[id]; isKnown && samples[id] == nil && len(samples) < maxRequestWindows {
			samples[id] = newSample(room)
		}
		if samples[id] != nil {
			samples[id].add(request)
		}
	}

	for id, s := range samples {
		c.Requests = append(c.Requests, c.requestsOf(places[id], s))
	}
	slices.SortFunc(c.Requests, func(a, b *Requests) int { return a.Window - b.Window })
	return nil
}

func (c *Charts) requestsOf(window int, s *sample) *Requests {
	kept := s.finish()
	lacksStart := func(r run.Request) bool { return r.StartNS == nil }
	all := &Requests{
		Window:   window,
		Count:    s.count,
		Failed:   s.failed,
		Errors:   commonest(s.errors),
		FailedAt: []int{},
	}

	// A request that failed may never have started.
	all.Timed = !slices.ContainsFunc(kept, func(r run.Request) bool { return r.OK && lacksStart(r) }) &&
		slices.ContainsFunc(kept, func(r run.Request) bool { return !lacksStart(r) })
	xOf := func(r run.Request) float64 { return float64(r.Index + 1) }
	if all.Timed {
		kept = slices.DeleteFunc(kept, lacksStart)
		xOf = func(r run.Request) float64 { return c.seconds(*r.StartNS) }
	}
	slices.SortStableFunc(kept, func(a, b run.Request) int { return cmp.Compare(xOf(a), xOf(b)) })

	for _, r := range kept {
		all.add(xOf(r), r)
	}
	return all
}

func (all *Requests) add(x float64, r run.Request) {
	if !r.OK {
		all.FailedAt = append(all.FailedAt, len(all.X))
	}
	all.X = append(all.X, Exact(x))
	all.TTFT = append(all.TTFT, Number(1000*maybe.Of(r.TTFTS)))
	all.TPOT = append(all.TPOT, Number(1000*maybe.Of(r.TPOTS)))
	all.E2E = append(all.E2E, Number(1000*maybe.Of(r.E2ES)))
	all.Running = append(all.Running, Number(maybe.Of(r.Running)))
	all.Waiting = append(all.Waiting, Number(maybe.Of(r.Waiting)))
	all.KVUsage = append(all.KVUsage, Number(100*maybe.Of(r.KVUsage)))
}

func commonest(counts map[string]int64) []ErrorCount {
	list := []ErrorCount{}
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, ErrorCount{text, counts[text]})
	}
	slices.SortStableFunc(list, func(a, b ErrorCount) int { return cmp.Compare(b.Count, a.Count) })
	return list[:min(len(list), maxErrors)]
}
