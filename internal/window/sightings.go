package window

import (
	"cmp"
	"maps"
	"slices"

	"srtscope/internal/reason"
)

// sightings are the windows that several calls recorded of one run.
type sightings []*Window

// callID tells the calls of `window` apart.
type callID struct {
	recordedNS int64
	resultFile string
}

func callOf(w *Window) callID { return callID{w.Record.RecordedNS, w.Record.ResultFile} }

// SecondSightings finds the recorded windows whose run another call recorded too, and gives the window that stands for each.
// That happens when `window` is called again on a finished result, and when clients that run at once append to one file.
func SecondSightings(recorded []*Window) (standIn map[*Window]*Window) {
	runs := groupByRun(recorded)

	// The runs whose call is clear come first, since they leave fewer calls to the others.
	slices.SortStableFunc(runs, func(a, b sightings) int { return cmp.Compare(len(a.likeliest()), len(b.likeliest())) })

	standIn = map[*Window]*Window{}
	hasRun := map[callID]bool{}
	for _, seen := range runs {
		chosen := seen.choose(hasRun)
		hasRun[callOf(chosen)] = true
		for _, w := range seen {
			if w != chosen {
				standIn[w] = chosen
			}
		}
	}
	return standIn
}

func groupByRun(recorded []*Window) (runs []sightings) {
	places := map[Fingerprint][]int{}
	for _, w := range recorded {
		if w.Result == nil {
			continue
		}

		key := FingerprintOf(w.Result)
		known := slices.IndexFunc(places[key], func(place int) bool { return sawSameRun(runs[place][0], w) })
		if known < 0 {
			places[key] = append(places[key], len(runs))
			runs = append(runs, sightings{w})
			continue
		}
		place := places[key][known]
		runs[place] = append(runs[place], w)
	}
	return runs
}

// sawSameRun takes two windows of one fingerprint, of which b was recorded later.
func sawSameRun(a, b *Window) bool {
	earlier, later := a.Record, b.Record
	if earlier.SameCall(later) || earlier.ResultFile != later.ResultFile || earlier.Status != later.Status {
		return false
	}

	if later.Command == nil {
		sameFlags := a.NamedConcurrency == b.NamedConcurrency && maps.Equal(a.Labels, b.Labels)
		return sameFlags && (earlier.FileStamp == later.FileStamp || FingerprintOf(b.Result).IsUnique())
	}
	ranTogether := earlier.Command != nil && earlier.Command.EndNS > later.Command.StartNS
	return ranTogether && (earlier.Runs > 1 || later.Runs > 1)
}

// compareWitnesses puts first the window whose call is the likelier to have made the run.
func compareWitnesses(a, b *Window) int {
	trueFirst := func(of func(*Window) bool) int {
		switch {
		case of(a) == of(b):
			return 0
		case of(a):
			return -1
		}
		return 1
	}

	return cmp.Or(
		trueFirst(func(w *Window) bool { return w.Record.Command != nil }),
		trueFirst(func(w *Window) bool { return !w.outsideCommand }),
		trueFirst(func(w *Window) bool { return w.HasConcurrency(int64(w.Record.Concurrency)) }),
		cmp.Compare(a.Record.Runs, b.Record.Runs),
	)
}

func (s sightings) likeliest() sightings {
	best := slices.MinFunc(s, compareWitnesses)
	return slices.DeleteFunc(slices.Clone(s), func(w *Window) bool { return compareWitnesses(best, w) != 0 })
}

// choose prefers a call that has no run yet. Runs come in the order in which they were written, so it then takes the first to end.
func (s sightings) choose(hasRun map[callID]bool) *Window {
	candidates := s.likeliest()
	free := slices.DeleteFunc(slices.Clone(candidates), func(w *Window) bool { return hasRun[callOf(w)] })
	if len(free) > 0 {
		candidates = free
	}
	if len(candidates) == 1 || candidates[0].Record.Command == nil {
		return candidates[0]
	}

	chosen := slices.MinFunc(candidates, func(a, b *Window) int { return cmp.Compare(a.Record.Command.EndNS, b.Record.Command.EndNS) })
	if slices.ContainsFunc(candidates, func(w *Window) bool { return !maps.Equal(w.Labels, chosen.Labels) }) {
		chosen.Note(reason.LabelsUncertain.Detailf("several clients appended to %s at once, so their labels may be swapped", chosen.ResultFile))
	}
	return chosen
}
