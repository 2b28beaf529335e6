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
// It reports whether it can be sure of them.
//
// When summer time ends, an hour occurs twice, and the order of the rows tells which is meant. A zone that is
// only an offset knows of no change; then the rows jump by an hour, and that is undone.
func localize(readings []audit.Reading, opts Options) (sure bool) {
	zone := &offsets{zone: opts.Zone}
	var undoneS, changedAt, lastLocal float64
	inSecondPass := false

	for i := range readings {
		local := readings[i].Unix
		unix, second := zone.meanings(local)
		switch stepS := local - lastLocal; {
		case unix == second:
			inSecondPass = false
		case inSecondPass:
		case i > 0 && stepS < -jumpSlackS:
			inSecondPass = true
		case i == 0 || stepS > jumpSlackS:
			inSecondPass = startsInSecondPass(readings[i:], zone, opts.Windows)
		}
		if inSecondPass {
			unix = second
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
	if undoneS == 0 {
		return true
	}

	span := window.Span{From: readings[0].Unix, To: readings[len(readings)-1].Unix}
	holdsAfter, sure := offsetHoldsAfterChange(span, changedAt, -undoneS, opts)
	if holdsAfter {
		shift(readings, -undoneS)
	}
	return sure
}

// startsInSecondPass decides for rows that begin in the repeated hour, at the start of a log or after a pause.
// They still have their local times.
func startsInSecondPass(rows []audit.Reading, zone *offsets, windows []window.Span) bool {
	first, second := zone.meanings(rows[0].Unix)
	last := rows[0].Unix
	for _, row := range rows[1:] {
		stepS := row.Unix - last
		if stepS < -jumpSlackS {
			return false // the second pass is still to come
		}
		if stepS > jumpSlackS {
			break
		}
		if !zone.occursTwice(row.Unix) {
			return true // they run on past the hour
		}
		last = row.Unix
	}

	span := window.Span{From: first, To: first + last - rows[0].Unix}
	return covered(windows, span, second-first) > covered(windows, span, 0)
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
func offsetHoldsAfterChange(span window.Span, changedAt, shiftS float64, opts Options) (holdsAfter, sure bool) {
	before, after := covered(opts.Windows, span, 0), covered(opts.Windows, span, shiftS)
	if before != after || opts.ZoneHoldsAt == 0 {
		return after > before, before != after
	}

	mayHoldBefore := opts.ZoneHoldsAt <= changedAt
	mayHoldAfter := opts.ZoneHoldsAt > changedAt+shiftS
	if mayHoldBefore != mayHoldAfter {
		return mayHoldAfter, true
	}
	// A logger is started with its job.
	return math.Abs(span.From+shiftS-opts.ZoneHoldsAt) < math.Abs(span.From-opts.ZoneHoldsAt), true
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
		o.known = true
		o.quarter = quarter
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
