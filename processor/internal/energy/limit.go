package energy

import (
	"cmp"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

const (
	// A board passes its limit for moments, and by more if the limit is set low.
	// It never reaches these multiples of it, in one reading and on average.
	maxShareOfLimit     = 2
	maxMeanShareOfLimit = 1.5
	// No GPU reaches maxBoardW. The largest boards are rated at 1400 W, and a whole GB200 module at 2700 W.
	maxBoardW = 4000
)

func (m *Meter) aboveLimit(w *window.Window) (warnings []schema.Detail) {
	for _, gpu := range m.Fleet {
		if gpu.Bracket(w.Start, w.End) != nil {
			warnings = append(warnings, m.checkLimit(gpu, w)...)
		}
	}
	return warnings
}

// checkLimit looks at every reading that the window's energy, or its bounds, rest on.
func (m *Meter) checkLimit(gpu GPU, w *window.Window) []schema.Detail {
	doubtS := maybe.Or(w.UncertaintyS, 0)
	byWatts := func(a, b audit.Reading) int { return cmp.Compare(a.Watts, b.Watts) }
	highest := slices.MaxFunc(around(gpu.Readings, w.Start-doubtS, w.End+doubtS), byWatts)
	afterS := highest.Unix - w.Start

	meanW := func() float64 { return integral(gpu.Readings, spanOf(w)) / w.DurationS() }
	limitW := m.Exporters.In(gpu.Key(), w).LimitW.Max()

	switch {
	case highest.Watts >= maxShareOfLimit*limitW:
		return one(reason.PowerImpossible.Detailf(
			"%s reads %.0f W at %+.1f s from the window's start, which cannot be true with its limit of %.0f W",
			gpu, highest.Watts, afterS, limitW))
	case highest.Watts > limitW && meanW() >= maxMeanShareOfLimit*limitW:
		return one(reason.PowerImpossible.Detailf(
			"%s reads %.0f W on average, which cannot be true with its limit of %.0f W", gpu, meanW(), limitW))
	case highest.Watts >= maxBoardW:
		return one(reason.PowerImpossible.Detailf(
			"%s reads %.0f W at %+.1f s from the window's start, which cannot be true of any GPU", gpu, highest.Watts, afterS))
	}
	return nil
}
