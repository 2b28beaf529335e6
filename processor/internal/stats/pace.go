package stats

import "slices"

// paceIntervals is how many intervals tell a pace.
const paceIntervals = 31

// Pace tells how often an endpoint was scraped, where no plan says it.
type Pace struct {
	firstS []float64 // sorted
}

// Add takes the time since the scrape before. It passes over one that is not above 0.
func (p *Pace) Add(intervalS float64) {
	if intervalS > 0 && len(p.firstS) < paceIntervals {
		place, _ := slices.BinarySearch(p.firstS, intervalS)
		p.firstS = slices.Insert(p.firstS, place, intervalS)
	}
}

// IntervalS returns the median of the first intervals. Without any it is 1, the scrapers' default.
func (p *Pace) IntervalS() float64 {
	if len(p.firstS) == 0 {
		return 1
	}
	return p.firstS[(len(p.firstS)-1)/2]
}
