package figure

import (
	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/energy/host"
	"srtscope/processor/internal/stats"
)

// Facts is what a formula looks at: one window, for the deployment or for one worker.
// Nothing in it is nil, except the optional numbers of Result, which maybe.Of reads.
type Facts struct {
	DurationS   float64
	Concurrency float64

	// Result is the client's. A worker's is empty.
	Result *client.Result
	// Good counts the requests within the limits of --goodput. It is nil without that flag, and NaN if the requests do not tell.
	Good *float64
	// Servers has the increases, mean levels and histograms of the engines' signals.
	Servers stats.Totals
	// LoadShare is a worker's part of its role's work.
	LoadShare float64
	// GPUs is what the exporters report beside power.
	GPUs   stats.GPUTotal
	Energy *energy.Use
	// Hosts is the energy of the CPUs, and of the whole nodes. A worker has none.
	Hosts host.Verdict
	// EnergyIsEstimate gives the figures of energy their bounds. Unless PowerValid, only those with an estimated_ column are then given.
	EnergyIsEstimate bool
	PowerValid       bool
}

// NewFacts returns facts about w in which only its length and its concurrency are known.
func NewFacts(w *window.Window) *Facts {
	return &Facts{
		DurationS:   w.DurationS(),
		Concurrency: maybe.Of(w.Concurrency),
		Result:      &client.Result{},
		Servers:     stats.Unscraped(),
		LoadShare:   maybe.Unknown,
		GPUs:        stats.NoGPUs(),
		Energy:      &energy.Use{},
		Hosts:       host.Unmeasured(),
	}
}

// Value returns another figure, or NaN.
func (f *Facts) Value(name string) float64 {
	return knownOrNaN(f.Amount(name).Value)
}

// Amount returns another figure with its bounds.
func (f *Facts) Amount(name string) stats.Amount { return Named(name).amount(f) }

// knownOrNaN turns an infinity into NaN, which no later arithmetic turns back into a number.
func knownOrNaN(number float64) float64 { return maybe.Or(number, maybe.Unknown) }
