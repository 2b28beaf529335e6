package load

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/sweep"
)

// figures has a value for each level and counter; NaN if it is unknown.
type figures [engine.FirstToken]float64

func unknownFigures() (f figures) {
	for i := range f {
		f[i] = maybe.Unknown
	}
	return f
}

// stats is one endpoint over one window.
type stats struct {
	sums    figures // increases; for levels, their integral over time
	seconds figures // for which each level is known
	edges   figures // the whole increases of the intervals that straddle a bound

	kvMax, kvEngines float64
	histograms       map[engine.Signal]histogram

	hasStart, hasEnd, counts bool
	coveredS, gapS           float64
	gapNS, restartNS         int64 // when the longest gap began; the first restart
	restarts                 int64
}

func newStats() *stats {
	return &stats{sums: unknownFigures(), kvMax: maybe.Unknown, histograms: map[engine.Signal]histogram{}}
}

func (s *stats) brackets() bool { return s.hasStart && s.hasEnd }

// add takes the part of the interval up to p that lies in w. Counters are taken
// to rise, and levels to move, evenly from one scrape to the next.
func (s *stats) add(w *sweep.Window, last, p signals.Point, buckets []signals.Bucket, maxGapS float64) {
	fromNS := p.TimestampNS - p.IntervalNS
	from, to := max(fromNS, w.StartNS)-fromNS, min(p.TimestampNS, w.EndNS)-fromNS
	intervalS, insideS := float64(p.IntervalNS)/1e9, float64(to-from)/1e9
	share, middle := insideS/intervalS, float64(from+to)/2/float64(p.IntervalNS)

	for signal := range engine.FirstToken {
		switch value := p.Values[signal]; {
		case !maybe.Known(value):
		case signal.IsLevel():
			before := value
			if last.TimestampNS == fromNS {
				before = maybe.Or(last.Values[signal], value)
			}
			s.sums[signal] = maybe.Add(s.sums[signal], (before+(value-before)*middle)*insideS)
			s.seconds[signal] += insideS
		default:
			if s.sums[signal] = maybe.Add(s.sums[signal], value*share); share < 1 {
				s.edges[signal] += value
			}
		}
	}
	for _, b := range buckets {
		if s.histograms[b.Signal] == nil {
			s.histograms[b.Signal] = histogram{}
		}
		s.histograms[b.Signal][b.Bound] += b.Count * share
	}
	for _, point := range []*signals.Point{&last, &p} {
		if point.TimestampNS >= w.StartNS && point.TimestampNS <= w.EndNS {
			s.kvMax = maybe.Max(s.kvMax, point.KVUsageMax)
		}
	}
	s.kvEngines, s.counts = max(s.kvEngines, p.KVEngines), s.counts || p.Counts

	s.hasStart, s.hasEnd = s.hasStart || fromNS <= w.StartNS, s.hasEnd || p.TimestampNS >= w.EndNS
	if intervalS <= maxGapS {
		s.coveredS += insideS
	}
	if insideS > s.gapS {
		s.gapS, s.gapNS = insideS, fromNS+from
	}
	if p.Restarted {
		if s.restarts++; s.restarts == 1 {
			s.restartNS = p.TimestampNS
		}
	}
}
