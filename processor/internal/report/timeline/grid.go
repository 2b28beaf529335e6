// Package timeline thins a run's signals to what a chart can show, in memory
// that does not grow with the run. It keeps the peaks, and the gaps.
package timeline

const (
	// The points of one line.
	minPoints = 40
	maxPoints = 4000
	// maxBuckets is those of all lines together, at 12 bytes each.
	maxBuckets = 500_000

	minWidthNS = 1e6
)

// Grid is the times that some lines share, cut into buckets. Those widen as lines are added.
type Grid struct {
	startNS  int64
	originNS int64 // where the first bucket begins
	widthNS  int64
	buckets  int
	thinned  bool // a bucket gives two points: its lowest value and its highest

	filled []*Line // those that have a value
}

// NewGrid returns one whose buckets are no narrower than the data's interval.
func NewGrid(startNS, endNS int64, intervalS float64) *Grid {
	g := &Grid{startNS: startNS, widthNS: max(int64(intervalS*1e9), minWidthNS)}
	g.originNS = startNS - g.widthNS/2 // so that the jitter of scrapes does not move them between buckets
	g.buckets = int((endNS-g.originNS)/g.widthNS) + 1

	g.shrinkBy(float64(g.buckets) / maxPoints)
	return g
}

func (g *Grid) bucket(ns int64) int {
	return min(max(int((ns-g.originNS)/g.widthNS), 0), g.buckets-1)
}

func (g *Grid) points() int {
	if g.thinned {
		return 2 * g.buckets
	}
	return g.buckets
}

// shrinkBy divides the points of each line by a factor or more. It reports whether it did: a factor may be too small, or the points too few.
func (g *Grid) shrinkBy(factor float64) bool {
	if factor <= 1 || g.points() <= minPoints {
		return false
	}

	if !g.thinned {
		factor *= 2
	}
	merged := min(int(factor)+1, g.buckets*2/minPoints+1)
	g.widthNS *= int64(merged)
	g.buckets = (g.buckets + merged - 1) / merged
	g.thinned = true

	for _, line := range g.filled {
		line.merge(merged)
	}
	return true
}

// Fit thins the lines until their Values together take at most some bytes, or are as short as a chart allows.
func (g *Grid) Fit(bytes int) {
	for {
		size := 0
		for _, line := range g.filled {
			line.encoded = line.encode()
			size += len(line.encoded)
		}
		if !g.shrinkBy(float64(size) / float64(bytes)) {
			return
		}
	}
}

// Times are those of a grid's points, in seconds since its start.
type Times struct {
	FirstS float64 `json:"first"`
	StepS  float64 `json:"step"`
	Count  int     `json:"count"`
	// ThinnedS is the time of which two points give the lowest and the highest value, or 0 if every reading is shown.
	ThinnedS float64 `json:"thinned"`
}

// Times follows Fit.
func (g *Grid) Times() Times {
	widthS := float64(g.widthNS) / 1e9
	times := Times{StepS: widthS, Count: g.points()}
	if g.thinned {
		times.StepS = widthS / 2
		times.ThinnedS = widthS
	}
	times.FirstS = float64(g.originNS-g.startNS)/1e9 + times.StepS/2
	return times
}
