package powerlog

import (
	"math"
	"slices"

	"srtscope/dcgm/audit"
)

// A logger asks its GPUs one after the other, and then waits. So several cards under one name give bursts
// of rows, all of one size, and watts that come round again with each burst.
const (
	minBursts = 3
	// A row belongs to the burst of the one before if it follows within a share of the wait. The tight share is evidence by itself.
	tightShare = 0.25
	looseShare = 0.6
	// No logger takes longer than this to ask one GPU.
	maxAskS = 0.25
	// This share of the bursts must have the same size. A logger that merely stalls now and then gives all sizes.
	regularShare = 0.8

	// Neighbouring rows of different cards differ by this share of their watts, and those of one card by a quarter of that difference.
	minZigzag   = 0.1
	zigzagRatio = 4

	maxCardsInTurn = 16
	// maxRowsLookedAt bounds the cost of a long window.
	maxRowsLookedAt = 1024
)

// cardsInTurn returns how many cards some rows seem to be of, and whether it is sure that they are of several.
func cardsInTurn(readings []audit.Reading) (cards int, sure bool) {
	middle := len(readings) / 2
	readings = readings[max(0, middle-maxRowsLookedAt/2):min(len(readings), middle+maxRowsLookedAt/2)]
	if len(readings) <= 2*minBursts {
		return 1, false
	}

	var stepsS []float64
	for i := 1; i < len(readings); i++ {
		stepsS = append(stepsS, readings[i].Unix-readings[i-1].Unix)
	}
	sortedS := slices.Sorted(slices.Values(stepsS))
	if size := sizeOfBursts(stepsS, tightShare*waitByTimeS(sortedS)); size > 1 {
		return size, true
	}

	period := periodOfWatts(readings)
	waitS := sortedS[len(sortedS)-1-len(sortedS)/(2*maxCardsInTurn)]
	if size := sizeOfBursts(stepsS, looseShare*waitS); size > 1 {
		wattsAgree := period > 1 && size%period == 0
		medianS := sortedS[len(sortedS)/2]
		return size, wattsAgree || (size > 2 && medianS < maxAskS)
	}
	return period, false
}

// sizeOfBursts returns 1 if the rows come evenly, or without a pattern.
func sizeOfBursts(stepsS []float64, limitS float64) int {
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

// waitByTimeS returns the one of some sorted steps in which the middle of the time is spent.
func waitByTimeS(sortedS []float64) float64 {
	var totalS float64
	for _, stepS := range sortedS {
		totalS += stepS
	}

	var spentS float64
	for _, stepS := range sortedS {
		spentS += stepS
		if spentS >= totalS/2 {
			return stepS
		}
	}
	return 0
}

// periodOfWatts returns after how many rows watts that zigzag come round again, or 1.
func periodOfWatts(readings []audit.Reading) int {
	var sumW float64
	for _, reading := range readings {
		sumW += reading.Watts
	}
	neighboursW := meanChangeW(readings, 1)
	if neighboursW <= minZigzag*sumW/float64(len(readings)) {
		return 1
	}

	for period := 2; period <= min(maxCardsInTurn, len(readings)/minBursts); period++ {
		if zigzagRatio*meanChangeW(readings, period) < neighboursW {
			return period
		}
	}
	return 1
}

// meanChangeW is that between rows that are some apart.
func meanChangeW(readings []audit.Reading, apart int) float64 {
	var sumW float64
	for i := apart; i < len(readings); i++ {
		sumW += math.Abs(readings[i].Watts - readings[i-apart].Watts)
	}
	return sumW / float64(len(readings)-apart)
}
