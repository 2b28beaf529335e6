package powerlog

import (
	"math"

	"srtscope/schema"
)

// nearS is how far from a window damage counts against it. It is InferenceX's limit, and that of a gap.
const nearS = schema.MaxSampleGapS

// damage is a stretch of a log that cannot be trusted.
type damage struct {
	from, to float64 // Unix seconds
	schema.Detail
}

// damageList gathers the malformed rows of a file while it is read, and their times are not the true ones yet.
// Rows that follow each other closely are one stretch, so that it stays small.
type damageList struct {
	stretches []*stretch
	lastOf    map[*Card]*stretch
	// undated has the first case of each card since the last reading. A row of no known card has the key nil.
	undated map[*Card]schema.Detail
	order   []*Card
}

type stretch struct {
	damage
	card *Card
	// beside is a reading near it in the file. Its time moves as that one's does.
	beside rowPlace
}

func (d *damageList) add(card *Card, seconds float64, beside rowPlace, detail schema.Detail) {
	if last := d.lastOf[card]; last != nil && seconds >= last.from && seconds <= last.to+nearS {
		last.to = max(last.to, seconds)
		return
	}

	if d.lastOf == nil {
		d.lastOf = map[*Card]*stretch{}
	}
	d.lastOf[card] = &stretch{damage{seconds, seconds, detail}, card, beside}
	d.stretches = append(d.stretches, d.lastOf[card])
}

func (d *damageList) addUndated(card *Card, detail schema.Detail) {
	if _, known := d.undated[card]; known {
		return
	}
	if d.undated == nil {
		d.undated = map[*Card]schema.Detail{}
	}
	d.undated[card] = detail
	d.order = append(d.order, card)
}

// dateUndated puts the rows without a time between the readings before and after them. Where the log
// pauses, they are what its logger left when it was stopped.
func (d *damageList) dateUndated(before, after rowPlace) {
	if before.card == nil {
		before = after
		for _, s := range d.stretches { // they came before any reading
			s.beside = after
		}
	}

	seconds := before.seconds
	if math.Abs(after.seconds-before.seconds) <= nearS {
		seconds = (before.seconds + after.seconds) / 2
	}
	for _, card := range d.order {
		d.add(card, seconds, before, d.undated[card])
		delete(d.undated, card)
	}
	d.order = d.order[:0]
}

// handOver gives each stretch, with its true time, to its card or else to the file. In a file without readings it is of all times.
func (d *damageList) handOver(file *source) {
	for _, s := range d.stretches {
		if s.beside.card == nil {
			s.from, s.to = math.Inf(-1), math.Inf(1)
		} else {
			movedS := s.beside.card.Readings[s.beside.reading].Unix - s.beside.seconds
			s.from += movedS
			s.to += movedS
		}

		if s.card != nil {
			s.card.damage = append(s.card.damage, s.damage)
		} else {
			file.damage = append(file.damage, s.damage)
		}
	}
}
