package powerlog

import (
	"cmp"
	"math"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
)

func byTime(a, b audit.Reading) int { return cmp.Compare(a.Unix, b.Unix) }

// putInOrder leaves the card's readings in order of time, each time once. A time that the rows pass
// twice is damage; mere disorder, as of files that were joined the wrong way round, is none.
func (c *Card) putInOrder() {
	if slices.IsSortedFunc(c.Readings, func(a, b audit.Reading) int { return byTime(b, a) }) {
		slices.Reverse(c.Readings)
	}
	if !slices.IsSortedFunc(c.Readings, byTime) {
		c.dropOutliers()
		c.noteOverlaps()
		slices.SortStableFunc(c.Readings, byTime)
	}

	c.dropRepeats()
	c.dropBlanks()
	slices.SortStableFunc(c.statuses, func(a, b status) int { return cmp.Compare(a.unix, b.unix) })
}

// dropOutliers takes out a row whose time does not fit between its neighbours', so that it spoils its place in the file alone.
func (c *Card) dropOutliers() {
	rows := c.Readings
	kept := rows[:0]
	var outliers []damage
	for i, row := range rows {
		before, after := math.Inf(-1), math.Inf(1)
		if len(kept) > 0 {
			before = kept[len(kept)-1].Unix
		}
		if i+1 < len(rows) {
			after = rows[i+1].Unix
		}

		if before > after || (before <= row.Unix && row.Unix <= after) {
			kept = append(kept, row)
			continue
		}

		place := before
		if len(kept) == 0 {
			place = after
		}
		if last := len(outliers) - 1; last >= 0 && place >= outliers[last].from && place <= outliers[last].to+nearS {
			outliers[last].to = max(outliers[last].to, place)
			continue
		}
		detail := reason.LogTimeGoesBack.Detailf("%s:%d: the time of this row is %.3f s from its neighbour's, and out of order",
			c.paths(), row.Seq, math.Abs(row.Unix-place))
		outliers = append(outliers, damage{place, place, detail})
	}

	c.damage = append(c.damage, outliers...)
	c.Readings = kept
}

// noteOverlaps cuts the rows into runs, in which time goes on without a gap, and finds the times that two of them have.
func (c *Card) noteOverlaps() {
	type run struct {
		from, to float64
		line     int32
	}
	var runs []run
	for i, row := range c.Readings {
		if i == 0 || row.Unix < c.Readings[i-1].Unix || row.Unix > c.Readings[i-1].Unix+nearS {
			runs = append(runs, run{from: row.Unix, line: row.Seq})
		}
		runs[len(runs)-1].to = row.Unix
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(a.from, b.from) })

	furthest := runs[0] // the one that ends last
	var overlaps []damage
	for _, r := range runs[1:] {
		end := min(r.to, furthest.to)
		switch last := len(overlaps) - 1; {
		case r.from >= furthest.to:
		case last >= 0 && r.from <= overlaps[last].to+nearS:
			overlaps[last].to = max(overlaps[last].to, end)
		default:
			overlaps = append(overlaps, damage{r.from, end, reason.LogTimeGoesBack.Detailf(
				"%s:%d: the time goes back, and %.3f s occur twice", c.paths(), max(r.line, furthest.line), end-r.from)})
		}

		if r.to > furthest.to {
			furthest = r
		}
	}
	c.damage = append(c.damage, overlaps...)
}

// dropRepeats keeps the first reading of each time. Another may be of a second card, and so is noted.
func (c *Card) dropRepeats() {
	kept := c.Readings[:0]
	for _, row := range c.Readings {
		if len(kept) == 0 || row.Unix > kept[len(kept)-1].Unix {
			kept = append(kept, row)
			continue
		}
		c.Dropped++

		first := &kept[len(kept)-1]
		switch {
		case math.IsNaN(row.Watts):
		case math.IsNaN(first.Watts):
			*first = row
		default:
			c.twins = append(c.twins, twin{row.Unix, row.UUID})
		}
	}
	c.Readings = kept
}

// dropBlanks numbers the rows, so that those without power count as lost, and then takes those out.
func (c *Card) dropBlanks() {
	kept := c.Readings[:0]
	for i, row := range c.Readings {
		row.Seq = int32(i)
		if math.IsNaN(row.Watts) {
			c.blanks = append(c.blanks, row.Unix)
			c.Dropped++
		} else {
			kept = append(kept, row)
		}
	}
	c.Readings = kept
}
