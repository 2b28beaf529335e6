package chart

import (
	"cmp"
	"slices"
	"strings"

	"srtscope/internal/maybe"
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

// sweepsOf groups a ranking's points into lines. It returns the keys in an order that does not depend on the rank.
func sweepsOf(ranking *schema.Ranking) (keys []sweepKey, places map[sweepKey][]int) {
	sharingConcurrency := map[sweepKey]int{}
	for _, p := range ranking.Points {
		sharingConcurrency[sweepKeyOf(p, true)]++
	}

	places = map[sweepKey][]int{}
	for place, p := range ranking.Points {
		byRate := p.RequestRate != nil && (p.Concurrency == nil || sharingConcurrency[sweepKeyOf(p, true)] > 1)
		key := sweepKeyOf(p, byRate)
		if places[key] == nil {
			keys = append(keys, key)
		}
		places[key] = append(places[key], place)
	}

	for _, list := range places {
		slices.SortFunc(list, func(a, b int) int { return compareLoads(ranking.Points[a].Point, ranking.Points[b].Point) })
	}
	slices.SortFunc(keys, func(a, b sweepKey) int {
		return cmp.Or(a.shape-b.shape, cmp.Compare(a.rest, b.rest), cmp.Compare(a.load(), b.load()), cmp.Compare(a.config, b.config))
	})
	return keys, places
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
	return sweepKey{config: p.Config, shape: p.Choice, byRate: byRate, rest: words(fixedLoad, run.LabelText(p.Labels))}
}

func (k sweepKey) load() string {
	if k.byRate {
		return "by rate"
	}
	return "by concurrency"
}

// sweepName tells a line from the others by more than its configuration and shape. It may be "".
func sweepName(key sweepKey, all []sweepKey) string {
	differsInLoad := func(other sweepKey) bool { return other.config == key.config && other.byRate != key.byRate }
	if slices.ContainsFunc(all, differsInLoad) {
		return words(key.rest, key.load())
	}
	return key.rest
}

// words joins those that are not "".
func words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
