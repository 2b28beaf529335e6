package bounds

import (
	"cmp"
	"slices"
	"sort"

	"srtscope/internal/window"
	"srtscope/schema"
)

// GPULoad is how hard the GPUs worked, by a power log, where no server was scraped.
type GPULoad struct {
	// Levels has one for each second, in order: their utilization, or else their watts.
	Levels []Level
	// LeastRise is by how much a level must exceed the lowest, to be work and not noise.
	LeastRise float64
}

// Level is that of the busiest GPU in the second that starts at Unix.
type Level struct {
	Unix  float64
	Value float64
}

const (
	// A GPU's readings are means of up to this long, so they show work that has already ended.
	lagS = 1
	// Work doubles the level of rest, at least.
	minContrast = 2
	// Above this part of the way from rest to the peak, the run is surely on. Its last requests may stay lower, but not below tailShare.
	busyShare = 0.5
	tailShare = 0.1
)

// NarrowByGPUs places the completed windows that have no exact bounds by the end of the GPUs' work. Where that
// does not show, a run whose command was watched still lies in that one's lifetime.
func NarrowByGPUs(windows []*window.Window, load GPULoad) {
	for _, w := range unplaced(windows) {
		end, found := load.endOf(w)
		if !found && w.BoundsSource == schema.BoundsLifetime && len(w.Search.PossibleEnds) > 0 {
			end, found = w.Search.PossibleEnds[0], true
		}

		if found && end.To > end.From {
			place(w, end, 0)
			w.BoundsSource = schema.BoundsPowerLog
		}
	}
}

func (g GPULoad) endOf(w *window.Window) (window.Span, bool) {
	for _, possible := range w.Search.PossibleEnds {
		if end, found := g.endIn(possible, *w.Result.DurationS); found {
			return end, true
		}
	}
	return window.Span{}, false
}

// endIn returns the part of a span in which a run of some length ended.
func (g GPULoad) endIn(possible window.Span, durationS float64) (end window.Span, found bool) {
	// Rest may show only before the run, if its result was written at once.
	around := g.between(possible.From-durationS-marginS, possible.To+marginS)
	if len(around) == 0 || around[len(around)-1].Unix+1 < possible.To {
		return end, false
	}
	rest := slices.MinFunc(around, byValue).Value

	// The peak is that of the last work, since an earlier run may have had a heavier load.
	tail, found := g.lastAbove(possible, max(minContrast*rest, rest+g.LeastRise))
	if !found {
		return end, false
	}
	peak := slices.MaxFunc(g.between(tail.Unix-durationS, tail.Unix+1), byValue).Value
	busy, found := g.lastAbove(possible, rest+busyShare*(peak-rest))
	if !found {
		return end, false
	}
	quiet := rest + tailShare*(peak-rest)
	tail, _ = g.lastAbove(possible, quiet)

	// A level is of a row in its second. The next row, which shows rest, comes in the next.
	end = window.Span{From: max(busy.Unix-lagS, possible.From), To: min(tail.Unix+2, possible.To)}
	return end, g.isMostlyAbove(end.From-durationS, end.From, quiet)
}

func byValue(a, b Level) int { return cmp.Compare(a.Value, b.Value) }

func (g GPULoad) between(from, to float64) []Level {
	first := sort.Search(len(g.Levels), func(i int) bool { return g.Levels[i].Unix >= from })
	end := sort.Search(len(g.Levels), func(i int) bool { return g.Levels[i].Unix >= to })
	return g.Levels[first:max(first, end)]
}

func (g GPULoad) lastAbove(span window.Span, value float64) (Level, bool) {
	for _, level := range slices.Backward(g.between(span.From-1, span.To)) {
		if level.Value >= value {
			return level, true
		}
	}
	return Level{}, false
}

// isMostlyAbove keeps a blip after the run from being taken for its end.
func (g GPULoad) isMostlyAbove(from, to, value float64) bool {
	const share = 0.75

	levels := g.between(from, to)
	above := 0
	for _, level := range levels {
		if level.Value >= value {
			above++
		}
	}
	return above > 0 && float64(above) >= share*float64(len(levels))
}
