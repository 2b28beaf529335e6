package answer

import (
	"slices"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/gpus"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// plannedFleet returns the plan's GPUs, or if it has none, all that an exporter reported.
func plannedFleet(planned []schema.GPU, seen []gpus.Seen) (fleet []energy.GPU) {
	type key struct {
		host  string
		index int
	}
	at := map[key]int{}
	add := func(host string, index int) *energy.GPU {
		k := key{host, index}
		if _, known := at[k]; !known {
			at[k], fleet = len(fleet), append(fleet, energy.GPU{Device: &audit.Device{Host: host, Index: index}})
		}
		return &fleet[at[k]]
	}
	for _, p := range planned {
		if g := add(p.Host, p.Index); !slices.Contains(g.Workers, p.Worker) {
			g.Workers, g.Roles = append(g.Workers, p.Worker), append(g.Roles, p.Role)
		}
	}
	for _, s := range seen {
		if _, known := at[key{s.Host, s.Index}]; known || len(planned) == 0 {
			add(s.Host, s.Index).UUIDs = []string{s.UUID}
		}
	}
	return fleet
}

// addGPUs gives each worker the energy and health of its GPUs. joules may be nil.
func (out *Window) addGPUs(w *sweep.Window, fleet []energy.GPU, tracker *gpus.Tracker, joules []float64) {
	type share struct {
		stats  []gpus.Stats
		joules float64
	}
	var all []gpus.Stats
	shares, rows := map[string]*share{}, map[string]bool{}
	for _, row := range out.Workers {
		rows[row.Worker] = true
	}
	for i, g := range fleet {
		stats, own := tracker.Stats(g.UUID(), w), maybe.Unknown
		all = append(all, stats)
		if throttled, by := stats.Throttling(); throttled > 0 {
			out.Throttled = append(out.Throttled, Throttle{g, throttled, by})
		}
		if joules != nil && len(g.Workers) == 1 { // a shared GPU's energy cannot be split
			own = joules[i]
		}
		for _, worker := range g.Workers {
			if shares[worker] == nil {
				shares[worker] = &share{}
			}
			shares[worker].stats, shares[worker].joules = append(shares[worker].stats, stats), shares[worker].joules+own
			if !rows[worker] { // it was not scraped, or under another name
				role, _, _ := strings.Cut(worker, "-")
				rows[worker], out.Workers = true, append(out.Workers, schema.WorkerRow{InWindow: w.InWindow, Role: role, Worker: worker})
			}
		}
	}
	out.GPUHealth = gpus.Health(all)
	for i := range out.Workers {
		row := &out.Workers[i]
		s := shares[row.Worker]
		if s == nil {
			continue
		}
		row.GPUs, row.GPUHealth = new(int64(len(s.stats))), gpus.Health(s.stats)
		if out.PowerValid {
			row.GPUEnergyJ, row.AvgPowerW = maybe.Ptr(s.joules), maybe.Ptr(s.joules/w.DurationS()/float64(len(s.stats)))
		} else {
			row.EstimatedGPUEnergyJ = maybe.Ptr(s.joules)
		}
	}
}
