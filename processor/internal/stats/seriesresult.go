package stats

import (
	"slices"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/internal/maybe"
)

// Kind says how a series is read. One without a TYPE line may be read both ways.
type Kind struct{ Cumulative, Gauge bool }

// KindOf goes by a metric's family. Only where that has no type does the name count.
func KindOf(metric string, family exposition.Family) Kind {
	switch family.Type {
	case "counter":
		return Kind{Cumulative: true}
	case "histogram", "summary":
		isQuantile := metric == family.Name
		return Kind{Cumulative: !isQuantile, Gauge: isQuantile}
	case "untyped":
		return Kind{Cumulative: strings.HasSuffix(metric, "_total") || engine.Stem(metric) != metric, Gauge: true}
	}
	return Kind{Gauge: true}
}

// GroupResult is what the whole run tells of one endpoint in one window.
type GroupResult struct {
	WorkerName
	// Superseded means that the endpoint is srt-slurm's, and ours stand in for it.
	Superseded bool

	toNS        int64
	scrapedS    float64 // of the window
	edges       Edges
	brackets    bool
	interleaved bool
	oddities    []oddity
}

// ResultOf follows Finish.
func (ss *Servers) ResultOf(g *SeriesGroup) GroupResult {
	w := g.Window
	result := GroupResult{
		WorkerName: WorkerName{g.Endpoint.Role, g.Endpoint.Worker},
		toNS:       g.toNS,
		scrapedS:   float64(min(g.toNS, w.EndNS)-max(g.fromNS, w.StartNS)) / 1e9,
		edges:      Edges{Incomplete: g.fromNS > earliestNS(w) || g.toNS < latestNS(w)},
		brackets:   g.fromNS <= w.StartNS && g.toNS >= w.EndNS,
	}

	server := ss.byEndpoint[g.Endpoint]
	if server == nil { // an exporter
		return result
	}
	result.WorkerName = server.KnownAs
	result.interleaved = server.Interleaved
	result.Superseded = server.Foreign && slices.ContainsFunc(ss.All, func(s *Server) bool { return !s.Foreign && s.ScrapedIn(w) })
	if server.ScrapedIn(w) {
		result.edges = server.windows[w].edges
		result.oddities = server.windows[w].oddities
	}
	return result
}

// Increase returns that of one of the group's series. If the scrapes do not bracket the window, it has only a Low.
func (r *GroupResult) Increase(metric string, s *SeriesInWindow) Amount {
	// A series alone cannot tell a reset from a fall that its server's other counters belie.
	isOddReset := s.Increase.Incomplete && slices.ContainsFunc(r.oddities, func(o oddity) bool { return o.Metric == metric })
	if s.Odd || isOddReset || r.interleaved {
		return Unknown()
	}

	amount := s.Increase.Amount(r.edges)
	if !r.brackets {
		amount.Value = maybe.Unknown
	}
	if vanished := s.LastNS < r.toNS; vanished || !r.brackets {
		return amount.withoutHigh()
	}
	return amount
}

// PresentShare returns the part of the time between its endpoint's scrapes in which a gauge had readings.
func (r *GroupResult) PresentShare(s *SeriesInWindow) float64 {
	const roundingS = 1e-6
	if s.Mean.Weight > r.scrapedS-roundingS {
		return 1
	}
	return s.Mean.Weight / r.scrapedS
}

// MeanOverTime returns the mean of a gauge. A reading with none before it is its own mean.
func (s *SeriesInWindow) MeanOverTime() float64 { return maybe.Or(s.Mean.Value(), s.Readings.Min()) }
