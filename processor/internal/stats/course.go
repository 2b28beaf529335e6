package stats

import (
	"math"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// Tenths is a mean for each tenth of a window, in order of time.
type Tenths [10]float64

// Course is how the requests in the deployment went over a window.
type Course struct {
	// Held is the requests that ran or waited: at the workers, or at the frontends if those had more.
	Held Tenths `json:"held"`
	// Waiting is that of the role at which most waited, since one request may wait at two. Queues for KV transfers count.
	Waiting Tenths `json:"waiting"`
}

// addCourse takes the interval up to point. A gauge that has yet to appear counts as 0.
func (s *serverWindow) addCourse(last, point signals.Point, interval *Interval) {
	if last.TimestampNS != interval.fromNS {
		last = point
	}

	for _, signal := range []engine.Signal{engine.Running, engine.Waiting, engine.TransferWaiting} {
		tenths := &s.waiting
		if signal == engine.Running {
			tenths = &s.running
		}
		if after := point.Values[signal]; maybe.Known(after) {
			tenths.addLevel(maybe.Or(last.Values[signal], after), after, interval, s.window)
		}
	}
}

// addLevel takes a level that moved evenly from before to after over an interval.
func (t *Tenths) addLevel(before, after float64, over *Interval, w *window.Window) {
	tenthNS := float64(w.EndNS-w.StartNS) / float64(len(t))
	from := float64(over.fromNS-w.StartNS) / tenthNS
	to := float64(over.toNS-w.StartNS) / tenthNS

	for i := int(max(from, 0)); i < len(t) && float64(i) < to; i++ {
		start := max(from, float64(i))
		end := min(to, float64(i+1))
		middle := ((start+end)/2 - from) / (to - from)
		t[i] += (before + (after-before)*middle) * (end - start)
	}
}

func (t *Tenths) add(other Tenths) {
	for i := range t {
		t[i] += other[i]
	}
}

// Mean returns the mean from one share of the window to another.
func (t *Tenths) Mean(fromShare, toShare float64) float64 {
	var mean Mean
	for i, value := range t {
		start := max(fromShare, float64(i)/float64(len(t)))
		end := min(toShare, float64(i+1)/float64(len(t)))
		mean.Add(value, max(end-start, 0))
	}
	return mean.Value()
}

// courseOf returns nil unless every worker that runs the model tells all its running and waiting requests.
func courseOf(workers []Worker, processes []*process, w *window.Window) *Course {
	generating := generatingRole(processes)
	for _, worker := range workers {
		total := worker.Totals.Workers
		tells := maybe.Known(total.Level(engine.Running)) && maybe.Known(total.Level(engine.Waiting)) && !total.LastRank
		if !tells && (worker.Role != schema.RoleFrontend || worker.Role == generating) {
			return nil
		}
	}

	var atWorkers, atFrontends Tenths
	var course Course
	for _, role := range roleOrder {
		running, waiting := tenthsOfRole(processes, role, w)
		course.Waiting = higherOf(course.Waiting, waiting)
		if role == schema.RoleFrontend && role != generating {
			atFrontends = running // which has those that wait
			continue
		}
		atWorkers.add(running)
		atWorkers.add(waiting)
	}
	course.Held = higherOf(atWorkers, atFrontends)

	if !maybe.Known(course.Held.Mean(0, 1) + course.Waiting.Mean(0, 1)) { // the gauges are too large to add up
		return nil
	}
	return &course
}

func tenthsOfRole(processes []*process, role string, w *window.Window) (running, waiting Tenths) {
	for _, p := range processes {
		if p.role != role {
			continue
		}
		for _, s := range p.servers {
			running.add(s.windows[w].running)
			waiting.add(s.windows[w].waiting)
		}
	}
	return running, waiting
}

// higherOf rounds to a hundredth of a request, which keeps the stored evidence short.
func higherOf(a, b Tenths) (higher Tenths) {
	for i := range higher {
		higher[i] = math.Round(100*max(a[i], b[i])) / 100
	}
	return higher
}
