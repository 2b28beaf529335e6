package host

import (
	"cmp"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// gauge is the readings of a sensor that gives watts.
type gauge struct {
	device audit.Device

	// settle sets these.
	isSettled  bool
	pace       stats.Pace
	believable *energy.Gauge // without the readings that cannot be true
}

func (g *gauge) add(unix, watts float64) {
	g.device.Readings = append(g.device.Readings, audit.Reading{Unix: unix, Watts: watts})
}

// settle follows the last add. Of the readings of one time it keeps the first.
func (g *gauge) settle(part *engine.HostPart) {
	if g.isSettled {
		return
	}
	g.isSettled = true

	readings := g.device.Readings
	slices.SortStableFunc(readings, func(a, b audit.Reading) int { return cmp.Compare(a.Unix, b.Unix) })
	readings = slices.CompactFunc(readings, func(a, b audit.Reading) bool { return a.Unix == b.Unix })
	g.device.Readings = readings

	for i := 1; i < len(readings); i++ {
		g.pace.Add(readings[i].Unix - readings[i-1].Unix)
	}

	isImpossible := func(r audit.Reading) bool { return r.Watts > part.ImpossibleW }
	if slices.ContainsFunc(readings, isImpossible) {
		readings = slices.DeleteFunc(slices.Clone(readings), isImpossible)
	}
	if len(readings) >= 2 {
		g.believable = energy.NewGauge(readings)
	}
}

func (g *gauge) energy(part *engine.HostPart, name string, w *window.Window) Energy {
	g.settle(part)
	readings := g.device.Readings
	if len(readings) == 0 {
		return unknownFor(reason.HostNotCovered.Detailf("%s has no reading above 0 W", name))
	}
	if why, holds := checkBracket(name, readings[0].Unix, readings[len(readings)-1].Unix, w); !holds {
		return unknownFor(why)
	}

	bracket := g.device.Bracket(w.Start, w.End)
	stepS, _ := g.device.Cover(w.Start, w.End)
	if stepS > longestStepS(&g.pace) {
		return unknownFor(reason.HostNotCovered.Detailf("%s has no reading for %.1f s", name, stepS))
	}

	highest := slices.MaxFunc(bracket, byWatts)
	impossible := reason.HostReadingImpossible.Detailf("%s reads %.0f W, which cannot be true", name, highest.Watts)
	if g.believable == nil {
		return unknownFor(impossible)
	}

	e := Energy{Amount: g.believable.Joules(w, part.LagS)}
	switch {
	case highest.Watts > part.ImpossibleW:
		e.limit(impossible)
	case part.LagS > 0: // it is expected to be stale, and slow to answer
		e.limit(reason.NodePowerAveraged.Detail())
	case g.believable.IsStale(w):
		e.limit(reason.HostReadingsStale.Detailf("the readings of %s hardly ever change", name))
	case stepS > schema.MaxSampleGapS || len(bracket) < 4: // two of them lie outside
		e.limit(reason.HostReadingsSparse.Detail())
	}
	return e
}

func byWatts(a, b audit.Reading) int { return cmp.Compare(a.Watts, b.Watts) }
