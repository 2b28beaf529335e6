package chart

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// sweepKey is what the points of one line share.
type sweepKey struct {
	config string
	shape  int
	byRate bool
	// rest is their labels, and the part of their load that stays the same.
	rest string
}

// sweep is the points of one line.
type sweep struct {
	sweepKey
	// name tells it from the others by more than its configuration and shape. It may be "".
	name string
	// points are places in the ranking, in order of load.
	points []int
}

// sweepsOf groups a ranking's points into lines, in an order that does not depend on the rank.
func sweepsOf(ranking *schema.Ranking) (sweeps []sweep) {
	sharingConcurrency := map[sweepKey]int{}
	for _, p := range ranking.Points {
		sharingConcurrency[sweepKeyOf(p, true)]++
	}

	places := map[sweepKey][]int{}
	sweptBy := map[string][]string{} // by configuration
	for place, p := range ranking.Points {
		byRate := p.RequestRate != nil && (p.Concurrency == nil || sharingConcurrency[sweepKeyOf(p, true)] > 1)
		key := sweepKeyOf(p, byRate)
		places[key] = append(places[key], place)
		sweptBy[key.config] = distinct.Append(sweptBy[key.config], key.load())
	}

	for _, key := range slices.SortedFunc(maps.Keys(places), compareSweeps) {
		s := sweep{sweepKey: key, name: key.rest, points: places[key]}
		if len(sweptBy[key.config]) > 1 {
			s.name = words(key.rest, key.load())
		}
		slices.SortFunc(s.points, func(a, b int) int { return compareLoads(ranking.Points[a].Point, ranking.Points[b].Point) })
		sweeps = append(sweeps, s)
	}
	return sweeps
}

func compareSweeps(a, b sweepKey) int {
	return cmp.Or(
		cmp.Compare(a.shape, b.shape),
		cmp.Compare(a.rest, b.rest),
		cmp.Compare(a.load(), b.load()),
		cmp.Compare(a.config, b.config),
	)
}

// compareLoads orders points by their concurrency, and then by their rate.
func compareLoads(a, b schema.Point) int {
	return cmp.Or(
		cmp.Compare(maybe.Of(a.Concurrency), maybe.Of(b.Concurrency)),
		cmp.Compare(maybe.Of(a.RequestRate), maybe.Of(b.RequestRate)),
	)
}

func sweepKeyOf(p schema.RankedPoint, byRate bool) sweepKey {
	fixedLoad := run.LoadText(nil, p.RequestRate)
	if byRate {
		fixedLoad = run.LoadText(p.Concurrency, nil)
	}
	return sweepKey{config: p.Config, shape: p.Choice, byRate: byRate, rest: words(fixedLoad, reason.LabelText(p.Labels))}
}

func (k sweepKey) load() string {
	if k.byRate {
		return "by rate"
	}
	return "by concurrency"
}

// words joins those that are not "".
func words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
