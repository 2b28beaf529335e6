// Package answer joins, for each window, the client's result, the servers'
// metrics and the GPUs' power.
package answer

import (
	"cmp"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/load"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// Window is all that is known about one window.
type Window struct {
	schema.WindowRow
	Workers   []schema.WorkerRow
	Problems  []load.Problem
	Power     schema.PowerWindow
	Throttled []Throttle
	Extra     bool // the power package does not expect it
}

// Throttle is a GPU that was slowed down.
type Throttle struct {
	GPU   energy.GPU
	Share float64
	By    []string
}

// Sources are what a pass over a run has gathered.
type Sources struct {
	RunID     string
	Simulated bool
	Load      *load.Tracker
	Meter     *energy.Meter
	Planned   []schema.GPU // for a run without a power package
}

// Windows returns the answers, by concurrency.
func (s Sources) Windows(windows *sweep.Sweep) []Window {
	fleet := s.Meter.Fleet
	if len(fleet) == 0 {
		fleet = plannedFleet(s.Planned, s.Meter.Counters.Seen)
	}
	var all []Window
	for _, w := range windows.Windows {
		all = append(all, s.window(w, fleet))
	}
	slices.SortStableFunc(all, func(a, b Window) int { return cmp.Compare(maybe.Of(a.Concurrency), maybe.Of(b.Concurrency)) })
	return all
}

func (s Sources) window(w *sweep.Window, fleet []energy.GPU) Window {
	servers, power := s.Load.Window(w), s.Meter.Judge(w)
	var problems []schema.Detail
	for _, p := range servers.Problems {
		problems = append(problems, p.Detail)
	}
	row := schema.WindowRow{
		RunID: s.RunID, Bounds: w.Bounds(), Simulated: s.Simulated,
		MetricsValid: len(problems) == 0, MetricsReasons: schema.Codes(problems...),
		PowerValid: power.PowerValid, PowerReasons: power.Reasons, Warnings: power.Warnings,
		ClientFigures: clientFigures(w.Result), ServerFigures: servers.ServerFigures, Latencies: servers.Latencies,
		Energy: power.Energy, Estimate: power.Estimate,
	}
	row.Reasons = slices.Clone(row.MetricsReasons)
	for _, code := range row.PowerReasons {
		if !slices.Contains(row.Reasons, code) {
			row.Reasons = append(row.Reasons, code)
		}
	}
	if len(fleet) > 0 {
		row.GPUs = new(int64(len(fleet)))
	}
	row.OutputTokensPerS = cmp.Or(row.ClientOutputTokensPerS, row.ServerOutputTokensPerS)
	row.OutputTokensPerSPerGPU = maybe.Ptr(maybe.Of(row.OutputTokensPerS) / maybe.Of(row.GPUs))
	row.OutputTokensPerSPerUser = maybe.Ptr(maybe.Of(row.OutputTokensPerS) / maybe.Of(row.Concurrency))
	row.OutputTokensPerJoule = maybe.Ptr(1 / maybe.Of(row.JoulesPerOutputToken))

	out := Window{WindowRow: row, Workers: servers.Workers, Problems: servers.Problems, Power: power.PowerWindow, Extra: w.Extra}
	if w.Bounded() {
		out.addGPUs(w, fleet, s.Meter.Counters, power.Joules)
	}
	for i := range out.Workers {
		out.Workers[i].RunID = s.RunID
	}
	return out
}

func clientFigures(r *schema.Result) schema.ClientFigures {
	if r == nil {
		return schema.ClientFigures{}
	}
	perSecond := func(count float64) *float64 { return maybe.Ptr(count / maybe.Of(r.DurationS)) }
	f := schema.ClientFigures{
		ClientDurationS: r.DurationS, ClientRequests: r.Completed, ClientInputTokens: r.InputTokens, ClientOutputTokens: r.OutputTokens,
		ClientRequestsPerS: perSecond(maybe.Of(r.Completed)), ClientOutputTokensPerS: perSecond(maybe.Of(r.OutputTokens)),
		ClientTotalTokensPerS: perSecond(maybe.Of(r.InputTokens) + maybe.Of(r.OutputTokens)),
	}
	seconds := func(latency string) (mean, p50, p99 *float64) {
		get := func(statistic string) *float64 {
			if ms, known := r.LatencyMS[statistic+"_"+latency+"_ms"]; known {
				return new(ms / 1000)
			}
			return nil
		}
		return get("mean"), get("median"), get("p99")
	}
	f.ClientTTFTMeanS, f.ClientTTFTP50S, f.ClientTTFTP99S = seconds("ttft")
	f.ClientTPOTMeanS, f.ClientTPOTP50S, f.ClientTPOTP99S = seconds("tpot")
	f.ClientITLMeanS, f.ClientITLP50S, f.ClientITLP99S = seconds("itl")
	f.ClientE2EMeanS, f.ClientE2EP50S, f.ClientE2EP99S = seconds("e2el")
	return f
}
