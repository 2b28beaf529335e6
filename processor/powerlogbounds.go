package processor

import (
	"maps"
	"math"
	"slices"

	"srtscope/internal/window"
	"srtscope/processor/internal/bounds"
	"srtscope/processor/internal/energy/powerlog"
	"srtscope/processor/internal/signals"
)

// These are the least rises that are work: in percent of utilization, and in watts of one GPU.
const (
	leastRisePct = 10
	leastRiseW   = 20
)

// placeByPowerLog is for a run in which no server was scraped, whose work would tell more.
func (l *logDir) placeByPowerLog() {
	plan := l.wholePlan()
	hasServers := len(plan.Servers()) > 0 || (len(l.attempts.Sidecars()) == 0 && l.capture.Size() > 0)
	needsPlace := func(w *window.Window) bool { return w.Completed() && !w.Placed() }
	if hasServers || !slices.ContainsFunc(l.windows, needsPlace) {
		return
	}

	cards := l.log.chooseGPUs(plan).Cards
	load := bounds.GPULoad{Levels: levelsOf(cards, signals.UtilizationPct), LeastRise: leastRisePct}
	if len(load.Levels) == 0 {
		load = bounds.GPULoad{Levels: levelsOf(cards, signals.PowerW), LeastRise: leastRiseW}
	}
	bounds.NarrowByGPUs(l.windows, load)
}

// levelsOf returns the highest of the cards' signals in each second, since a run goes on while any GPU works.
func levelsOf(cards []*powerlog.Card, signal signals.GPUSignal) (levels []bounds.Level) {
	bySecond := map[float64]float64{}
	for _, card := range cards {
		for point := range card.Points() {
			if value := point.Values[signal]; value >= 0 {
				second := math.Floor(float64(point.MidpointNS) / 1e9)
				bySecond[second] = max(bySecond[second], value)
			}
		}
	}

	for _, second := range slices.Sorted(maps.Keys(bySecond)) {
		levels = append(levels, bounds.Level{Unix: second, Value: bySecond[second]})
	}
	return levels
}
