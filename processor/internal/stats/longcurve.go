package stats

import "iter"

// LongCurve is a Curve that is too long to keep. It can be read several times.
type LongCurve iter.Seq[Point]

// Each reading of a curve narrows a quantile down to one of this many cells. Three give twelve digits.
const (
	quantileCells    = 1 << 14
	quantileReadings = 3
)

// Quantile is that of a Curve.
func (c LongCurve) Quantile(q float64) float64 {
	var levels, times Extremes
	for point := range c {
		levels.Add(point.Value)
		times.Add(point.Unix)
	}
	wantS := q * (times.Max() - times.Min())

	low, high := levels.Min(), levels.Max()
	cells := &timeByLevel{}
	for range quantileReadings {
		if !(low < high) {
			break
		}
		*cells = timeByLevel{low: low, width: (high - low) / quantileCells}
		cells.addCurve(c)

		cell := float64(cells.reaching(wantS))
		high = min(high, low+(cell+1)*cells.width)
		low += cell * cells.width
	}
	return high
}

// timeByLevel is the seconds that a curve spends in each of some cells of equal width, and below them.
type timeByLevel struct {
	low, width float64

	belowS float64
	// A stretch that crosses many cells adds to them all at once: ownS is one cell's, and onwardS that of it and each above.
	ownS, onwardS [quantileCells + 1]float64
}

func (t *timeByLevel) addCurve(c LongCurve) {
	var last Point
	started := false
	for point := range c {
		if started {
			t.addStretch(min(last.Value, point.Value), max(last.Value, point.Value), point.Unix-last.Unix)
		}
		last = point
		started = true
	}
}

func (t *timeByLevel) addStretch(fromLevel, toLevel, seconds float64) {
	from, to := (fromLevel-t.low)/t.width, (toLevel-t.low)/t.width // in cells
	switch {
	case to <= 0:
		t.belowS += seconds
		return
	case from >= quantileCells:
		return
	case from >= 0 && to < quantileCells && int(from) == int(to):
		t.ownS[int(from)] += seconds
		return
	}

	perCellS := seconds / (to - from)
	t.belowS += perCellS * max(-from, 0)
	from, to = max(from, 0), min(to, quantileCells)

	first, last := int(from), int(to)
	if first == last {
		t.ownS[first] += perCellS * (to - from)
		return
	}
	t.ownS[first] += perCellS * (float64(first+1) - from)
	t.ownS[last] += perCellS * (to - float64(last))
	if last > first+1 {
		t.onwardS[first+1] += perCellS
		t.onwardS[last] -= perCellS
	}
}

// reaching returns the first cell by whose end the curve has spent some seconds.
func (t *timeByLevel) reaching(wantS float64) int {
	spentS := t.belowS
	var onwardS float64
	for cell := range quantileCells {
		onwardS += t.onwardS[cell]
		spentS += t.ownS[cell] + onwardS
		if spentS >= wantS {
			return cell
		}
	}
	return quantileCells - 1
}
