package powerlog

import (
	"math"
	"time"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
)

const (
	hourS = 3600
	dayS  = 24 * hourS
	// jumpSlackS is the longest time between two rows across which the clocks are seen to change.
	jumpSlackS = 10
	// lastChangeHour is the latest of the night at which a country changes its clocks.
	lastChangeHour = 4
)

// localize turns the local times of one card's rows, in the order of their file, into Unix times.
//
// When summer time ends, an hour occurs twice, and the order of the rows tells which is meant. A zone that is
// only an offset knows of no change; then the rows jump by an hour, and that is undone.
func localize(readings []audit.Reading, opts Options) {
	if len(readings) == 0 {
		return
	}
	zone := &offsets{zone: opts.Zone}
	startsTwice := zone.occursTwice(readings[0].Unix)
	endsTwice := zone.occursTwice(readings[len(readings)-1].Unix)

	var undoneS, changedAt, lastLocal float64
	wentBack := false
	for i := range readings {
		local := readings[i].Unix
		unix, second := zone.meanings(local)
		if i > 0 && second != unix && unix+undoneS < readings[i-1].Unix-hourS/2 {
			unix = second
			wentBack = true
		}

		if i > 0 && opts.Zone != time.UTC {
			if jumpS := changeOfClocks(lastLocal, unix+undoneS-readings[i-1].Unix); jumpS != 0 {
				undoneS -= jumpS
				changedAt = readings[i-1].Unix
			}
		}
		readings[i].Unix = unix + undoneS
		lastLocal = local
	}

	span := window.Span{From: readings[0].Unix, To: readings[len(readings)-1].Unix}
	switch {
	case startsTwice && undoneS != 0: // it ran on past the repeated hour, and so began in the second
		shift(readings, -undoneS)
	case startsTwice && endsTwice && !wentBack && covered(opts.Windows, span, hourS) > covered(opts.Windows, span, 0):
		shift(readings, hourS)
	case undoneS != 0 && offsetHoldsAfterChange(span, changedAt, -undoneS, opts):
		shift(readings, -undoneS)
	}
}

// changeOfClocks returns the hour, forward or back, that a step from a local time holds, or 0.
func changeOfClocks(fromLocal, stepS float64) float64 {
	const roundingS = 0.001
	nextHour := math.Ceil((fromLocal-roundingS)/hourS) * hourS
	if nextHour-fromLocal > jumpSlackS || math.Mod(nextHour, dayS) > lastChangeHour*hourS {
		return 0
	}

	for _, jumpS := range []float64{-hourS, hourS} {
		if restS := stepS - jumpS; restS >= 0 && restS <= jumpSlackS {
			return jumpS
		}
	}
	return 0
}

// offsetHoldsAfterChange decides on which side of a change of the clocks a fixed offset is right. span
// and changedAt are as they would be if it held before, and would else be shifted.
func offsetHoldsAfterChange(span window.Span, changedAt, shiftS float64, opts Options) bool {
	if before, after := covered(opts.Windows, span, 0), covered(opts.Windows, span, shiftS); before != after {
		return after > before
	}
	if opts.ZoneHoldsAt == 0 {
		return false
	}

	mayHoldBefore := opts.ZoneHoldsAt <= changedAt
	mayHoldAfter := opts.ZoneHoldsAt > changedAt+shiftS
	if mayHoldBefore != mayHoldAfter {
		return mayHoldAfter
	}
	// A logger is started with its job.
	return math.Abs(span.From+shiftS-opts.ZoneHoldsAt) < math.Abs(span.From-opts.ZoneHoldsAt)
}

// covered counts the windows that lie in a span, once that is shifted.
func covered(windows []window.Span, span window.Span, shiftS float64) (count int) {
	for _, w := range windows {
		if w.From >= span.From+shiftS && w.To <= span.To+shiftS {
			count++
		}
	}
	return count
}

func shift(readings []audit.Reading, seconds float64) {
	for i := range readings {
		readings[i].Unix += seconds
	}
}

// offsets looks a zone up once for each quarter of an hour, since clocks change only on those.
type offsets struct {
	zone *time.Location

	known         bool
	quarter       float64
	first, second float64
}

// meanings returns the Unix times of a local one. They differ only in an hour that occurs twice.
func (o *offsets) meanings(local float64) (first, second float64) {
	if quarter := math.Floor(local / (hourS / 4)); !o.known || quarter != o.quarter {
		o.known, o.quarter = true, quarter
		o.first = offsetAt(o.zone, local-dayS)
		o.second = offsetAt(o.zone, local+dayS)

		if offsetAt(o.zone, local-o.first) != o.first {
			o.first = o.second
		} else if offsetAt(o.zone, local-o.second) != o.second {
			o.second = o.first
		}
	}
	return local - o.first, local - o.second
}

func (o *offsets) occursTwice(local float64) bool {
	first, second := o.meanings(local)
	return first != second
}

func offsetAt(zone *time.Location, unix float64) float64 {
	_, offset := time.Unix(int64(unix), 0).In(zone).Zone()
	return float64(offset)
}
