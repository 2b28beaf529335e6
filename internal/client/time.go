package client

import (
	"math"
	"strings"
	"time"
)

// ParseTime parses a time as ISO 8601 or nvidia-smi writes it. zone applies if it names none.
func ParseTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.ReplaceAll(text, "/", "-")
	text = strings.Replace(text, " ", "T", 1)

	t, err := time.ParseInLocation("2006-01-02T15:04:05", text, zone)
	if err != nil {
		t, err = time.Parse(time.RFC3339, text)
	}
	return t, err == nil
}

// unixSeconds returns a time as Result holds its bounds.
func unixSeconds(t time.Time) float64 {
	return float64(t.Unix()) + float64(t.Nanosecond())/1e9
}

// secondsToNS returns NoStart for NaN, and for a time that 64 bits cannot hold.
func secondsToNS(seconds float64) int64 {
	if !(math.Abs(seconds) < math.MaxInt64/2e9) {
		return NoStart
	}
	whole, fraction := math.Modf(seconds)
	return int64(whole)*1e9 + int64(math.Round(fraction*1e9))
}

// localSpan settles two local times between which summer time may have begun or ended.
// aboutS is roughly how far apart they are, or NaN.
func localSpan(start, end time.Time, aboutS float64) (time.Time, time.Time) {
	const nearS = 300
	if math.IsNaN(aboutS) {
		aboutS = 0 // the shortest span that is possible
	}
	misfit := func(start, end time.Time) float64 {
		if !end.After(start) {
			return math.Inf(1)
		}
		return math.Abs(end.Sub(start).Seconds() - aboutS)
	}

	for _, s := range meaningsOf(start) {
		for _, e := range meaningsOf(end) {
			if misfit(s, e) < misfit(start, end) {
				start, end = s, e
			}
		}
	}

	// A zone that is only an offset knows of no change. Then the end is off by a whole hour.
	for _, shift := range []time.Duration{-time.Hour, time.Hour} {
		shifted := end.Add(shift)
		knownToFit := aboutS > 0 && misfit(start, shifted) < nearS
		restoresOrder := end.Before(start) && shifted.After(start)
		if knownToFit || restoresOrder {
			return start, shifted
		}
	}
	return start, end
}

// meaningsOf returns the times at which the clocks of t's zone showed what they show at t. When summer time ends, there are two.
func meaningsOf(t time.Time) (times []time.Time) {
	for _, shift := range []time.Duration{0, -time.Hour, time.Hour} {
		if other := t.Add(shift); other.Format(time.DateTime) == t.Format(time.DateTime) {
			times = append(times, other)
		}
	}
	return times
}
