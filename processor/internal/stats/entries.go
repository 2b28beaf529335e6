package stats

// An entry is a SeriesInWindow. They lie in pages, which hold no pointer, so they are chained by their places.

// entryLink is 1 + a place in Series.entries, or 0 for none.
type entryLink int32

func (l entryLink) place() int32 { return int32(l) - 1 }

func (t *Series) addEntry(state *seriesState, group *SeriesGroup, entry SeriesInWindow) *SeriesInWindow {
	entry.group = group.number
	entry.beforeInSeries = state.lastEntry
	place := t.entries.Append(entry)

	link := entryLink(place + 1)
	if group.lastEntry == 0 {
		group.firstEntry = link
	} else {
		t.entries.At(group.lastEntry.place()).nextInGroup = link
	}
	group.lastEntry = link
	state.lastEntry = link
	return t.entries.At(place)
}

// findTouchedEntries gives each touched group the entry that a series has in it. It goes along the series' chain
// once, however many windows overlap. On its way it unchains the entries of groups that have passed.
func (t *Series) findTouchedEntries(state *seriesState) {
	missing := len(t.touched)
	for link := &state.lastEntry; *link != 0 && missing > 0; {
		entry := t.entries.At(link.place())
		group := t.groups[entry.group]
		if group.passed {
			*link = entry.beforeInSeries
			continue
		}

		if place := group.touchedPlace; place < len(t.touched) && t.touched[place].SeriesGroup == group {
			t.touched[place].entry = entry
			missing--
		}
		link = &entry.beforeInSeries
	}
}

// entryOf returns nil if the series has none in the group.
func (t *Series) entryOf(state *seriesState, group *SeriesGroup) *SeriesInWindow {
	for link := state.lastEntry; link != 0; {
		entry := t.entries.At(link.place())
		if entry.group == group.number {
			return entry
		}
		link = entry.beforeInSeries
	}
	return nil
}
