package energy

import (
	"math"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
)

// Use is the energy that some GPUs used in a window. The zero value knows nothing, and gives NaN.
type Use struct {
	fleet  Fleet
	span   window.Span
	joules map[*audit.Device]float64
	power  stats.Curve // their total, once it is asked for

	// slid is set in an estimate: the same GPUs, with the window moved each way by the doubt of its bounds.
	slid []*Use
}

func measure(fleet Fleet, span window.Span) *Use {
	u := &Use{fleet: fleet, span: span, joules: map[*audit.Device]float64{}}
	for _, gpu := range fleet {
		u.joules[gpu.Device] = integral(gpu.Readings, span)
	}
	return u
}

func estimate(fleet Fleet, span window.Span, doubtS float64) *Use {
	u := measure(fleet, span)
	for _, shiftS := range []float64{-doubtS, doubtS} {
		u.slid = append(u.slid, measure(fleet, window.Span{From: span.From + shiftS, To: span.To + shiftS}))
	}
	return u
}

// Estimated reports whether the energy can be computed, but not published.
func (u *Use) Estimated() bool { return u.slid != nil }

// Doubt returns how far a figure of an estimate moves when the window slides by the doubt of its bounds.
func (u *Use) Doubt(figure func(*Use) float64) (doubt float64) {
	value := figure(u)
	for _, slid := range u.slid {
		doubt = max(doubt, math.Abs(figure(slid)-value))
	}
	return doubt
}

// GPUs returns how many they are.
func (u *Use) GPUs() float64 { return float64(len(u.fleet)) }

// Joules returns the energy of them all.
func (u *Use) Joules() (joules float64) {
	if len(u.fleet) == 0 {
		return maybe.Unknown
	}
	for _, gpu := range u.fleet {
		joules += u.joules[gpu.Device]
	}
	return joules
}

// PowerQuantile returns the watts that their total stays at or below for the share q of the time.
func (u *Use) PowerQuantile(q float64) float64 {
	unbracketed := func(gpu GPU) bool { return gpu.Bracket(u.span.From, u.span.To) == nil }
	if len(u.fleet) == 0 || slices.ContainsFunc(u.fleet, unbracketed) { // a slid window may leave the readings
		return maybe.Unknown
	}

	if u.power == nil {
		u.power = totalPower(u.fleet, u.span)
	}
	return u.power.Quantile(q)
}

// OfRole returns a role's part. If any GPU serves two roles, no role's part is known.
func (u *Use) OfRole(role string) *Use {
	var gpus Fleet
	for _, gpu := range u.fleet {
		if len(gpu.Roles) > 1 {
			return &Use{}
		}
		if slices.Contains(gpu.Roles, role) {
			gpus = append(gpus, gpu)
		}
	}
	return u.of(gpus)
}

// OfWorker returns the part of a worker's GPUs. It is not known if the worker shares one.
func (u *Use) OfWorker(gpus Fleet) *Use {
	shared := func(gpu GPU) bool { return len(gpu.Workers) > 1 }
	if len(u.fleet) == 0 || slices.ContainsFunc(gpus, shared) {
		return &Use{}
	}
	return u.of(gpus)
}

func (u *Use) of(gpus Fleet) *Use {
	part := &Use{fleet: gpus, span: u.span, joules: u.joules}
	for _, slid := range u.slid {
		part.slid = append(part.slid, slid.of(gpus))
	}
	return part
}
