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
	power  curve // their total, once it is asked for

	// An estimate has these. slid is the same GPUs with the window moved each way by the doubt of its bounds.
	slid        []*Use
	least, most *Use

	// isBound marks the least or the most of an estimate. extremeW then bounds the total power at any moment.
	isBound  bool
	extremeW float64
}

func newUse(fleet Fleet, span window.Span) *Use {
	return &Use{fleet: fleet, span: span, joules: map[*audit.Device]float64{}}
}

func measure(fleet Fleet, span window.Span) *Use {
	u := newUse(fleet, span)
	for _, gpu := range fleet {
		u.joules[gpu.Device] = integral(gpu.Readings, span)
	}
	return u
}

// Known reports whether there are joules at all.
func (u *Use) Known() bool { return len(u.fleet) > 0 }

// Bounds returns the lowest and the highest that a figure of an estimate can be, or NaN.
// The figure must move one way with the joules.
func (u *Use) Bounds(figure func(*Use) float64) (low, high float64) {
	if u.least == nil {
		return maybe.Unknown, maybe.Unknown
	}
	a, b := figure(u.least), figure(u.most)
	return min(a, b), max(a, b)
}

// SlideJ returns how far the joules of an estimate move when the window slides by the doubt of its bounds.
func (u *Use) SlideJ() (joules float64) {
	for _, slid := range u.slid {
		joules = max(joules, math.Abs(slid.Joules()-u.Joules()))
	}
	return joules
}

// GPUs returns how many they are.
func (u *Use) GPUs() float64 { return float64(len(u.fleet)) }

// Joules returns the energy of them all.
func (u *Use) Joules() (joules float64) {
	if !u.Known() {
		return maybe.Unknown
	}
	for _, gpu := range u.fleet {
		joules += u.joules[gpu.Device]
	}
	return joules
}

// PowerQuantile returns the watts that their total stays at or below for the share q of the time.
func (u *Use) PowerQuantile(q float64) float64 {
	if !u.Known() {
		return maybe.Unknown
	}
	if u.isBound {
		return u.extremeW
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

// OfWorker returns the part of a worker's GPUs. It is not known if the worker shares one, or has one that was not measured.
func (u *Use) OfWorker(gpus Fleet) *Use {
	isUnknown := func(gpu GPU) bool {
		_, measured := u.joules[gpu.Device]
		return !measured || len(gpu.Workers) > 1
	}
	if !u.Known() || slices.ContainsFunc(gpus, isUnknown) {
		return &Use{}
	}
	return u.of(gpus)
}

func (u *Use) of(gpus Fleet) *Use {
	part := &Use{fleet: gpus, span: u.span, joules: u.joules}
	if u.least != nil {
		part.least = u.least.of(gpus)
		part.most = u.most.of(gpus)
	}
	return part
}

// Amount returns the energy of all the GPUs. Unless it is an estimate, its bounds are its value.
func (u *Use) Amount() stats.Amount {
	amount := stats.Exactly(u.Joules())
	if u.least != nil {
		amount.Low, amount.High = u.Bounds((*Use).Joules)
	}
	return amount
}

// ByHost returns the part of each host's GPUs, in order of their first GPU.
func (u *Use) ByHost() (hosts []string, parts map[string]*Use) {
	gpus := map[string]Fleet{}
	for _, gpu := range u.fleet {
		if gpus[gpu.Host] == nil {
			hosts = append(hosts, gpu.Host)
		}
		gpus[gpu.Host] = append(gpus[gpu.Host], gpu)
	}

	parts = map[string]*Use{}
	for _, host := range hosts {
		parts[host] = u.of(gpus[host])
	}
	return hosts, parts
}
