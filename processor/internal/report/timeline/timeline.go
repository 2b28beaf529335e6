// Package timeline thins a run's signals to what a chart can show, in memory
// that does not grow with the run. It keeps the peaks, and the gaps.
package timeline

const (
	// budget is the values of all lines together. At up to 8 bytes each, the page stays under 5 MB.
	budget = 450_000
	// The points of one line.
	minPoints = 40
	maxPoints = 2000

	minWidthNS = 1e6
)

// Grid is the times that all lines share, cut into buckets.
type Grid struct {
	startNS int64
	widthNS int64
	buckets int
	thinned bool // a bucket gives two points: its lowest value and its highest
}

// NewGrid returns a grid for a number of lines. Its buckets are no narrower than the data's interval.
func NewGrid(startNS, endNS int64, intervalS float64, lines int) *Grid {
	points := budget / max(lines, 1)
	points = min(max(points, minPoints), maxPoints)

	g := &Grid{startNS: startNS, widthNS: max(int64(intervalS*1e9), minWidthNS)}
	spanNS := endNS - startNS
	if spanNS/g.widthNS >= int64(points) {
		g.thinned = true
		g.widthNS = spanNS/int64(points/2) + 1
	}
	g.buckets = g.nearest(endNS) + 1
	return g
}

// nearest rounds, so that the jitter of scrapes does not move them between buckets.
func (g *Grid) nearest(ns int64) int {
	return max(int((ns-g.startNS+g.widthNS/2)/g.widthNS), 0)
}

func (g *Grid) bucket(ns int64) int {
	return min(g.nearest(ns), g.buckets-1)
}

// ThinnedS returns the seconds that a bucket stands for, or 0 if every scrape is shown.
func (g *Grid) ThinnedS() float64 {
	if !g.thinned {
		return 0
	}
	return float64(g.widthNS) / 1e9
}

// Seconds returns the time of each point, since the start.
func (g *Grid) Seconds() (times []float64) {
	widthS := float64(g.widthNS) / 1e9
	for i := range g.buckets {
		if g.thinned {
			times = append(times, (float64(i)-0.25)*widthS, (float64(i)+0.25)*widthS)
		} else {
			times = append(times, float64(i)*widthS)
		}
	}
	return times
}
