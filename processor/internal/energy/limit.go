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
	// A board passes its limit for moments, and by more if the limit is set low. It never reaches these many times it, in one reading and on average.
	maxShareOfLimit     = 2
	maxMeanShareOfLimit = 1.5
	// No GPU reaches maxBoardW. The largest boards are rated at 1400 W, and a whole GB200 module at 2700 W.
	maxBoardW = 4000
)

// aboveLimit looks at every reading that the window's energy, or its bounds, rest on.
func (m *Meter) aboveLimit(w *window.Window) (warnings []schema.Detail) {
	doubtS := maybe.Or(w.UncertaintyS, 0)
	span := window.Span{From: w.Start - doubtS, To: w.End + doubtS}

	for _, gpu := range m.Fleet {
		if gpu.Bracket(w.Start, w.End) == nil {
			continue
		}
		highest := slices.MaxFunc(around(gpu.Readings, span.From, span.To), func(a, b audit.Reading) int { return cmp.Compare(a.Watts, b.Watts) })
		afterS := highest.Unix - w.Start
		meanW := func() float64 { return integral(gpu.Readings, window.Span{From: w.Start, To: w.End}) / w.DurationS() }

		switch limitW := m.Exporters.In(gpu.Key(), w).LimitW.Max(); {
		case highest.Watts >= maxShareOfLimit*limitW:
			warnings = append(warnings, reason.PowerImpossible.Detailf(
				"%s reads %.0f W at %+.1f s from the window's start, which cannot be true with its limit of %.0f W", gpu, highest.Watts, afterS, limitW))
		case highest.Watts > limitW && meanW() >= maxMeanShareOfLimit*limitW:
			warnings = append(warnings, reason.PowerImpossible.Detailf(
				"%s reads %.0f W on average, which cannot be true with its limit of %.0f W", gpu, meanW(), limitW))
		case highest.Watts >= maxBoardW:
			warnings = append(warnings, reason.PowerImpossible.Detailf(
				"%s reads %.0f W at %+.1f s from the window's start, which cannot be true of any GPU", gpu, highest.Watts, afterS))
		}
	}
	return warnings
}
