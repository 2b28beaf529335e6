// Package attempts is the one answer to which capture.json applies: which sidecars ran together,
// which of them wrote a record, and which plan holds for a window. It reads no file.
// docs/details/attempts.md states its rules.
package attempts

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"srtscope/internal/distinct"
	"srtscope/schema"
)

// ShardsStartWithin is how soon after each other the shards of one attempt start.
const ShardsStartWithin = time.Minute

// Attempt is the sidecars that ran together.
type Attempt struct {
	Number   int        // from 1
	Sidecars []*Sidecar // by their start; none if only a power package tells of the attempt
	StartNS  int64
}

// List is the attempts of a log directory, by their start.
type List []*Attempt

// Group sorts sidecars into attempts, and gives the workers of each attempt names that differ.
func Group(sidecars []*Sidecar) (list List) {
	for _, s := range slices.SortedFunc(slices.Values(sidecars), CompareStarts) {
		if len(list) == 0 || !list.Last().takes(s) {
			list = append(list, &Attempt{Number: len(list) + 1, StartNS: s.StartedNS})
		}

		s.Attempt = list.Last()
		s.Attempt.Sidecars = append(s.Attempt.Sidecars, s)
		s.Attempt.StartNS = min(s.Attempt.StartNS, s.EarliestNS())
	}

	for _, a := range list {
		a.nameWorkers()
	}
	return list
}

// CompareStarts orders sidecars as they started.
func CompareStarts(a, b *Sidecar) int {
	return cmp.Or(cmp.Compare(a.StartedNS, b.StartedNS), cmp.Compare(a.Number, b.Number))
}

// After returns the list behind attempts without sidecars, of which only the starts are known. It numbers them all anew.
func (l List) After(startsNS []int64) (all List) {
	for _, startNS := range startsNS {
		all = append(all, &Attempt{StartNS: startNS})
	}
	all = append(all, l...)

	for i, a := range all {
		a.Number = i + 1
	}
	return all
}

// takes reports whether a sidecar that started after all of the attempt's ran together with them.
func (a *Attempt) takes(later *Sidecar) bool {
	if slices.ContainsFunc(a.Sidecars, later.isRequeueOf) {
		return false
	}
	stillRuns := func(s *Sidecar) bool { return s.EndNS() > later.StartedNS }
	return slices.ContainsFunc(a.Sidecars, stillRuns) || a.lacksShard(later)
}

// lacksShard is for a shard that starts after the others have ended, as when those failed at once.
func (a *Attempt) lacksShard(later *Sidecar) bool {
	for _, s := range a.Sidecars {
		sameWork := s.ShardCount == later.ShardCount && s.JobID == later.JobID && slices.Equal(s.Plan.Targets, later.Plan.Targets)
		soon := time.Unix(0, later.StartedNS).Sub(time.Unix(0, s.StartedNS)) < ShardsStartWithin
		if !sameWork || !soon || s.ShardIndex == later.ShardIndex {
			return false
		}
	}
	return true
}

// At returns the last attempt to have begun by a time, else the first. A directory without any has one without sidecars.
func (l List) At(ns int64) *Attempt {
	begun := sort.Search(len(l), func(i int) bool { return l[i].StartNS > ns })
	return l.Numbered(begun)
}

// OfRun returns the attempt of a client's run: that which was recording at its start. If none was, it is
// the last to have begun by its middle, since a sidecar in the background may start a moment after the client.
func (l List) OfRun(startNS, middleNS int64) *Attempt {
	a := l.At(startNS)
	if slices.ContainsFunc(a.Sidecars, func(s *Sidecar) bool { return s.EndNS() > startNS }) {
		return a
	}
	return l.At(middleNS)
}

// Last returns the latest attempt.
func (l List) Last() *Attempt { return l.Numbered(len(l)) }

// Numbered returns the attempt of a number, or the nearest that there is.
func (l List) Numbered(number int) *Attempt {
	if len(l) == 0 {
		return &Attempt{Number: 1}
	}
	return l[min(max(number, 1), len(l))-1]
}

// Sidecars returns those of every attempt, by their start.
func (l List) Sidecars() (all []*Sidecar) {
	for _, a := range l {
		all = append(all, a.Sidecars...)
	}
	return all
}

// During returns the sidecars whose plans hold between two times: those that had started and not stopped, or all if that leaves none.
func (a *Attempt) During(fromNS, toNS int64) []*Sidecar {
	notDue := func(s *Sidecar) bool { return !s.isDueBetween(fromNS+1, toNS-1) }
	if due := slices.DeleteFunc(slices.Clone(a.Sidecars), notDue); len(due) > 0 {
		return due
	}
	return a.Sidecars
}

// ZoneAt returns the zone of a time: that of its attempt's first sidecar, else that of any, else the local one.
func (l List) ZoneAt(ns int64) *time.Location {
	sidecars := slices.Concat(l.At(ns).Sidecars, l.Sidecars())
	if len(sidecars) == 0 {
		return time.Local
	}
	return time.FixedZone("", sidecars[0].UTCOffsetS)
}

// Plan adds up the targets, GPUs and concurrencies of some sidecars, each once, under the names that their attempts give them.
// The caller must not change its lists.
func Plan(sidecars []*Sidecar) schema.Plan {
	var plans []*schema.Plan
	for _, s := range sidecars {
		plans = append(plans, &s.names.plan)
	}
	plans = distinct.Of(plans) // shards have one between them
	if len(plans) == 1 {
		return *plans[0]
	}

	var sum schema.Plan
	for _, plan := range plans {
		sum.Targets = append(sum.Targets, plan.Targets...)
		sum.GPUs = append(sum.GPUs, plan.GPUs...)
		sum.JobGPUs = append(sum.JobGPUs, plan.JobGPUs...)
		sum.Concurrencies = append(sum.Concurrencies, plan.Concurrencies...)
	}
	return schema.Plan{
		Targets:       distinct.Of(sum.Targets),
		GPUs:          distinct.Of(sum.GPUs),
		JobGPUs:       sum.JobGPUs,
		Concurrencies: distinct.Of(sum.Concurrencies),
	}
}
