package powerlog

import (
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// checkOneCard looks for signs that the rows under one name are of several cards, whose power would be averaged and not added.
func (c *Card) checkOneCard(near window.Span) []schema.Detail {
	readings, twins := c.readingsIn(near), c.twinsIn(near)
	if ids := c.identitiesOf(readings, twins); len(ids) > 1 {
		return []schema.Detail{reason.LogTwoIdentities.Detailf("%s is two cards, %.60s and %.60s", c, ids[0], ids[1])}
	}
	if len(readings) == 0 || c.identities[readings[0].UUID] != (identity{}) {
		return nil
	}

	rows := rowsInBursts(readings)
	if len(twins) >= minBursts && 2*len(twins) >= len(readings) {
		rows = 1 + (len(twins)+len(readings)-1)/len(readings)
	}
	switch {
	case rows < 2:
		return nil
	case c.loggedIndex == noIndex:
		return []schema.Detail{reason.LogWithoutNames.Detailf("%s has %d rows at a time, and no column says which GPU each is of", c.paths(), rows)}
	}
	return []schema.Detail{reason.LogTwoCards.Detailf("%s has %d rows at a time, as if that many cards had its index", c, rows)}
}

// identitiesOf returns the different ones among some rows.
func (c *Card) identitiesOf(readings []audit.Reading, twins []twin) (ids []identity) {
	if len(c.identities) == 1 && len(readings) > 0 {
		return c.identities
	}

	seen := map[int32]bool{}
	add := func(place int32) {
		if !seen[place] {
			seen[place] = true
			ids = append(ids, c.identities[place])
		}
	}
	for _, reading := range readings {
		add(reading.UUID)
	}
	for _, t := range twins {
		add(t.identity)
	}
	return ids
}

// checkOneName looks for a card that would count twice.
func checkOneName(cards []*Card, near window.Span) (faults []schema.Detail) {
	ownerOf := map[string]*Card{}
	for _, card := range cards {
		for _, id := range card.identitiesOf(card.readingsIn(near), nil) {
			if owner := ownerOf[id.uuid]; id.uuid != "" && owner != nil && owner != card {
				return []schema.Detail{reason.LogCardTwice.Detailf("%s and %s are one card, %.60s", owner, card, id.uuid)}
			}
			ownerOf[id.uuid] = card
		}
	}
	return nil
}

// A logger asks its GPUs one after the other, and then waits. So several cards under one name give bursts of rows, all of one size.
const (
	minBursts = 3
	// A row belongs to the burst of the one before if it follows within this share of the wait.
	burstShare = 0.25
	// This share of the bursts must have the same size. A logger that merely stalls now and then gives all sizes.
	regularShare = 0.8
	// maxBurstRows is how many rows are looked at.
	maxBurstRows = 4096
)

// rowsInBursts returns the size of the bursts, which is 1 if the rows come evenly or without a pattern.
func rowsInBursts(readings []audit.Reading) int {
	middle := len(readings) / 2
	readings = readings[max(0, middle-maxBurstRows/2):min(len(readings), middle+maxBurstRows/2)]

	var stepsS []float64
	for i := 1; i < len(readings); i++ {
		stepsS = append(stepsS, readings[i].Unix-readings[i-1].Unix)
	}
	limitS := burstShare * waitS(stepsS)

	bursts := 0
	ofSize := map[int]int{}
	size := 0 // 0 in the first burst, which the span may have cut
	for _, stepS := range stepsS {
		switch {
		case stepS >= limitS:
			if size > 0 {
				ofSize[size]++
				bursts++
			}
			size = 1
		case size > 0:
			size++
		}
	}

	for size, count := range ofSize {
		if count >= minBursts && float64(count) >= regularShare*float64(bursts) {
			return size
		}
	}
	return 1
}

// waitS returns the step in which the middle of the time is spent, when the steps are sorted.
func waitS(stepsS []float64) float64 {
	var totalS float64
	for _, stepS := range stepsS {
		totalS += stepS
	}

	var spentS float64
	for _, stepS := range slices.Sorted(slices.Values(stepsS)) {
		if spentS += stepS; spentS >= totalS/2 {
			return stepS
		}
	}
	return 0
}
