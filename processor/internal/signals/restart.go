package signals

// hasRestarted tells a restart from one odd metric. A restart resets every counter, so
// several metrics fall, or the one that falls is all that moves.
//
// lastRestart is the number of a scrape. A counter that has not been seen since then says nothing.
func hasRestarted(readings []counterReading, lastRestart int64) bool {
	var fallen *boundSeries
	deep := false
	for _, r := range readings {
		before := r.series.counter.last
		if r.value >= before || r.value < 0 || r.series.scrape < lastRestart {
			continue
		}
		if fallen != nil && fallen.family != r.series.family {
			return true
		}
		fallen = r.series
		deep = deep || isDeepFall(before, r.value)
	}
	if fallen == nil {
		return false
	}

	rose, stayed := survivors(readings, lastRestart)
	return !rose && (deep || !stayed)
}

// survivors reports whether any counter above 0 has gone on from there, or has kept its value.
func survivors(readings []counterReading, lastRestart int64) (rose, stayed bool) {
	for _, r := range readings {
		before := r.series.counter.last
		if before == 0 || r.series.scrape < lastRestart {
			continue
		}
		rose = rose || r.value > before
		stayed = stayed || r.value == before
	}
	return rose, stayed
}
