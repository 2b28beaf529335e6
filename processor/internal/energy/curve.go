package energy

import (
	"cmp"
	"slices"
	"sort"

	"srtscope/dcgm/audit"
)

// powerAt interpolates linearly. Outside the readings it holds the nearest.
func powerAt(readings []audit.Reading, unix float64) float64 {
	i := sort.Search(len(readings), func(i int) bool { return readings[i].Unix >= unix })
	if i == 0 || i == len(readings) {
		return readings[min(i, len(readings)-1)].Watts
	}
	a, b := readings[i-1], readings[i]
	return a.Watts + (b.Watts-a.Watts)*(unix-a.Unix)/(b.Unix-a.Unix)
}

// between returns the readings strictly between two times.
func between(readings []audit.Reading, start, end float64) []audit.Reading {
	readings = readings[sort.Search(len(readings), func(i int) bool { return readings[i].Unix > start }):]
	return readings[:sort.Search(len(readings), func(i int) bool { return readings[i].Unix >= end })]
}

// integral returns the joules from start to end: trapezoids, with power interpolated at both bounds.
func integral(readings []audit.Reading, start, end float64) (joules float64) {
	last := audit.Reading{Unix: start, Watts: powerAt(readings, start)}
	for _, r := range between(readings, start, end) {
		joules += (r.Unix - last.Unix) * (r.Watts + last.Watts) / 2
		last = r
	}
	return joules + (end-last.Unix)*(powerAt(readings, end)+last.Watts)/2
}

// corner is a point of the summed power curve.
type corner struct{ unix, value float64 }

// totalCurve adds up the GPUs' piecewise linear curves. It sorts their changes
// of slope, so that its cost follows the readings and not readings times GPUs.
func totalCurve(devices []*audit.Device, start, end float64) []corner {
	size := 2
	for _, d := range devices {
		size += len(d.Bracket(start, end))
	}
	corners := append(make([]corner, 0, size), corner{unix: start})
	watts := 0.0
	for _, d := range devices {
		readings, slope := d.Bracket(start, end), 0.0
		watts += powerAt(readings, start)
		for i, r := range readings[:len(readings)-1] {
			next := (readings[i+1].Watts - r.Watts) / (readings[i+1].Unix - r.Unix)
			corners, slope = append(corners, corner{max(r.Unix, start), next - slope}), next
		}
	}
	corners = append(corners, corner{unix: end})
	slices.SortFunc(corners, func(a, b corner) int { return cmp.Compare(a.unix, b.unix) })

	// In place, the changes of slope become watts.
	curve, slope := corners[:0], 0.0
	for _, c := range corners {
		if len(curve) == 0 {
			curve = append(curve, corner{start, watts})
		} else if last := curve[len(curve)-1]; c.unix > last.unix {
			curve = append(curve, corner{c.unix, last.value + slope*(c.unix-last.unix)})
		}
		slope += c.value
	}
	return curve
}

// quantile returns the lowest power that the curve stays at or below for the share q of its time.
func quantile(curve []corner, q float64) float64 {
	low, high := curve[0].value, curve[0].value
	for _, c := range curve {
		low, high = min(low, c.value), max(high, c.value)
	}
	wantS := q * (curve[len(curve)-1].unix - curve[0].unix)
	for range 48 { // halvings, down to a float's last digits
		if middle := (low + high) / 2; timeAtOrBelow(curve, middle) >= wantS {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func timeAtOrBelow(curve []corner, watts float64) (seconds float64) {
	for i := 1; i < len(curve); i++ {
		low, high := curve[i-1].value, curve[i].value
		if low > high {
			low, high = high, low
		}
		if span := curve[i].unix - curve[i-1].unix; high <= watts {
			seconds += span
		} else if low < watts {
			seconds += span * (watts - low) / (high - low)
		}
	}
	return seconds
}
