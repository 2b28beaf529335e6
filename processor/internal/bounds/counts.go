package bounds

import (
	"context"
	"slices"
	"sort"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

const (
	// sameTickS is how close the answers of one tick are.
	sameTickS = 0.25

	// The servers' count fits the client's if it is within these shares of it. It may also hold a warm-up.
	leastShare     = 0.95
	mostShare      = 1.10
	warmUpRequests = 2
	// latestStartShare is of the duration: by then a run's work has begun.
	latestStartShare = 0.25
)

// tick is the work of the endpoints that answered together.
type tick struct {
	interval window.Span
	slackS   float64
	// A request is counted by both the frontends and the workers.
	frontends, workers work
}

// placeByCounts looks for runs that nothing dates, such as the earlier lines of SGLang's file. Each must be
// the one stretch of work with its duration and its count of tokens, or else the last such before the run that follows it.
//
// It also checks a run that only the time of its file has placed, since that may be when the file was copied.
func placeByCounts(ctx context.Context, all []*window.Window, dir *capture.Dir, opts capture.Options) error {
	var undated, settled []*window.Window
	for _, w := range all {
		if w.Completed() && w.Search.Anywhere != nil {
			undated = append(undated, w)
		} else if w.Placed() {
			settled = append(settled, w)
		}
	}
	if len(undated) == 0 {
		return nil
	}

	var ticks []tick
	if err := scanAnswers(ctx, dir, opts, nil, func(a answer) { ticks = addToTicks(ticks, a) }); err != nil {
		return err
	}

	taken := window.NewIndex(settled)
	for _, w := range slices.Backward(undated) { // the runs of a file are in its order
		newFitter(w, ticks, taken).place()
	}
	return nil
}

func addToTicks(ticks []tick, a answer) []tick {
	if !a.hasInterval() || !a.didAnything() || a.endpoint.Role == schema.RolePrefill {
		return ticks
	}

	if len(ticks) == 0 || a.interval.To-ticks[len(ticks)-1].interval.To > sameTickS {
		unknown := work{maybe.Unknown, maybe.Unknown, maybe.Unknown}
		ticks = append(ticks, tick{interval: a.interval, frontends: unknown, workers: unknown})
	}

	t := &ticks[len(ticks)-1]
	t.interval.From = min(t.interval.From, a.interval.From)
	t.slackS = max(t.slackS, a.slackS+a.interval.To-t.interval.To)
	if a.endpoint.Role == schema.RoleFrontend {
		t.frontends.add(a.work)
	} else {
		t.workers.add(a.work)
	}
	return ticks
}

// fitter looks for one window's run.
type fitter struct {
	window  *window.Window
	measure measure
	taken   *window.Index

	ticks []tick // those with more work than health checks
	// frontendSums[i] and workerSums[i] add up the work of ticks[:i].
	frontendSums, workerSums []float64
}

func newFitter(w *window.Window, ticks []tick, taken *window.Index) *fitter {
	f := &fitter{window: w, measure: measureOf(w.Result), taken: taken, frontendSums: []float64{0}, workerSums: []float64{0}}
	within := *w.Search.Anywhere
	if next := w.Search.Next; next != nil && next.Placed() {
		within.To = min(within.To, next.Start+next.UncertaintyS)
	}

	for _, t := range ticks {
		intervalS := t.interval.To - t.interval.From
		outside := t.interval.To < within.From || t.interval.From > within.To
		if outside || !(f.measure.isClients(t.frontends, intervalS) || f.measure.isClients(t.workers, intervalS)) {
			continue
		}
		f.frontendSums = append(f.frontendSums, f.frontendSums[len(f.ticks)]+f.measure.amount(t.frontends))
		f.workerSums = append(f.workerSums, f.workerSums[len(f.ticks)]+f.measure.amount(t.workers))
		f.ticks = append(f.ticks, t)
	}
	return f
}

// fit is a stretch of work that may be the window's run.
type fit struct {
	end    window.Span
	slackS float64
}

// place moves the window only to a stretch that is clearly its run.
func (f *fitter) place() {
	w := f.window
	fits := f.fits()
	holdsEnd := func(candidate fit) bool {
		return w.End+w.UncertaintyS >= candidate.end.From && w.End-w.UncertaintyS <= candidate.end.To
	}
	nextIsPlaced := w.Search.Next != nil && w.Search.Next.Placed()

	switch {
	case len(fits) == 0 || slices.ContainsFunc(fits, holdsEnd):
	case len(fits) == 1 || nextIsPlaced:
		place(w, fits[0].end, fits[0].slackS)
	case w.Placed(): // on the work of another run
		w.SetBounds(window.Span{From: w.Start, To: w.End}, schema.BoundsFileTime, maybe.Unknown)
	}
}

// fits returns the latest first. Ends that are less than a run apart belong to one.
func (f *fitter) fits() (fits []fit) {
	for last, t := range slices.Backward(f.ticks) {
		if !f.endsRun(last) {
			continue
		}

		if len(fits) == 0 || fits[len(fits)-1].end.To-t.interval.To >= *f.window.Result.DurationS {
			fits = append(fits, fit{end: t.interval})
		}
		current := &fits[len(fits)-1]
		current.end.From = t.interval.From
		current.slackS = max(current.slackS, t.slackS)
	}
	return fits
}

// endsRun reports whether a pause follows a tick, and the work up to it is that of the window.
func (f *fitter) endsRun(last int) bool {
	end := f.ticks[last].interval
	if last+1 < len(f.ticks) && f.ticks[last+1].interval.From <= end.To+sameTickS {
		return false
	}

	durationS := *f.window.Result.DurationS
	first := sort.Search(last, func(i int) bool { return f.ticks[i].interval.To > end.From-durationS })
	if f.ticks[first].interval.From > end.To-(1-latestStartShare)*durationS {
		return false
	}
	if !f.fitsCount(f.frontendSums[last+1]-f.frontendSums[first]) && !f.fitsCount(f.workerSums[last+1]-f.workerSums[first]) {
		return false
	}
	return !f.taken.Holds(schema.Nanoseconds(end.From - durationS/2))
}

func (f *fitter) fitsCount(amount float64) bool {
	m := f.measure
	return amount > 0 && amount >= leastShare*m.total && amount <= mostShare*m.total+warmUpRequests*m.perRequest
}
