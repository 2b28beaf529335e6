package stats

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// oddity is the first reading of a signal in a window that cannot be true.
type oddity struct {
	signals.Oddity
	timestampNS int64
}

func (s *serverWindow) addOddities(point signals.Point, interval *Interval) {
	for _, odd := range point.Oddities {
		bearsOnIt := interval.overlaps() || !odd.Signal.IsLevel()
		if bearsOnIt && !s.isOdd(odd.Signal) {
			s.oddities = append(s.oddities, oddity{odd, point.TimestampNS})
		}
	}
}

func (s *serverWindow) isOdd(signal engine.Signal) bool {
	return slices.ContainsFunc(s.oddities, func(o oddity) bool { return o.Signal == signal })
}

// odditiesOf returns one case for each metric. who names the server.
func (s *serverWindow) odditiesOf(who string) (details []schema.Detail) {
	told := map[string]bool{}
	for _, o := range s.oddities {
		if told[o.Metric] {
			continue
		}
		told[o.Metric] = true

		when := timeIn(s.window, o.timestampNS)
		if o.Signal.IsLevel() {
			details = append(details, reason.ReadingImpossible.Detailf(
				"%s gave %g for %s, %s; such readings are left out", who, o.Value, o.Metric, when))
		} else {
			details = append(details, reason.CounterOdd.Detailf(
				"%s of %s went from %g to %g, %s, without a restart; the figures that need it are left out",
				o.Metric, who, o.Before, o.Value, when))
		}
	}
	return details
}
