package processor

import (
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/engine"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// deployedGPUs is the GPUs that served a window.
type deployedGPUs struct {
	all      energy.Fleet
	workers  []string
	byWorker map[string]energy.Fleet
}

// gpusIn returns the GPUs that were measured in a window and those of the sidecars beside their
// collector, else those planned, else those that its attempt's exporters reported. It follows scan.
func (p *pass) gpusIn(w *window.Window) *deployedGPUs {
	gpus := &deployedGPUs{}
	if p.logs.log != nil {
		gpus.all = p.logs.log.countedIn(w).Fleet
	} else if pkg := p.logs.measuringPackage(w); pkg != nil && len(pkg.fleet) > 0 {
		gpus.all = slices.Concat(pkg.fleet, p.logs.unmeasuredGPUs(w))
	} else {
		gpus.all = energy.FleetOfPlan(p.logs.planOf(w).GPUs, p.reportedGPUs(w.Attempt))
	}

	gpus.workers, gpus.byWorker = gpus.all.ByWorker()
	return gpus
}

// sidecarsOf returns those whose plans hold for a window.
func (l *logDir) sidecarsOf(w *window.Window) []*attempts.Sidecar {
	return l.attempts.Numbered(w.Attempt).During(w.StartNS, w.EndNS)
}

func (l *logDir) planOf(w *window.Window) schema.Plan { return attempts.Plan(l.sidecarsOf(w)) }

// wholePlan joins those of every attempt.
func (l *logDir) wholePlan() schema.Plan { return attempts.Plan(l.attempts.Sidecars()) }

// unmeasuredGPUs returns those that were planned for a window, and not by its collector.
// A collector that is not ours may spell their hosts differently, so its list stands.
func (l *logDir) unmeasuredGPUs(w *window.Window) energy.Fleet {
	pkg := l.measuringPackage(w)
	if pkg == nil || pkg.collector == nil || len(l.sidecarsOf(w)) == 1 {
		return nil
	}

	measured := slotsOf(attempts.Plan([]*attempts.Sidecar{pkg.collector}).GPUs)
	var others []schema.GPU
	for _, gpu := range l.planOf(w).GPUs {
		if !measured[energy.Slot{Host: gpu.Host, Index: gpu.Index}] {
			others = append(others, gpu)
		}
	}
	return energy.FleetOfPlan(others, nil)
}

// gpuStats returns what is known of the GPUs that gpusIn gives, beside their power.
func (p *pass) gpuStats() *stats.GPUs {
	if p.logs.log != nil {
		return p.logs.log.stats
	}
	return p.gpus
}

// madeTokens reports whether a worker's own counters show work inside a window. It follows scan.
func (p *pass) madeTokens() func(*window.Window, string) bool {
	var asked *window.Window
	var working map[string]bool

	return func(w *window.Window, worker string) bool {
		if w != asked {
			asked = w
			working = map[string]bool{}
			for _, scraped := range p.servers.In(w).Workers {
				total := scraped.Totals.Counted
				working[scraped.Name] = total.Count(engine.OutputTokens).Low > 0 || total.Count(engine.PromptTokens).Low > 0
			}
		}
		return working[worker]
	}
}

// gpuInAttempt is a GPU that an exporter reported during an attempt.
type gpuInAttempt struct {
	uuid    string
	attempt int
}

func (p *pass) reportedGPUs(attempt int) []signals.GPU {
	ofOthers := func(gpu signals.GPU) bool { return !p.gpusSeen[gpuInAttempt{gpu.UUID, attempt}] }
	return slices.DeleteFunc(slices.Clone(p.gpuSignals.Reported), ofOthers)
}

// gpuFinderKey is the same for the times that have the same GPUs.
type gpuFinderKey struct {
	pkg     *powerPackage
	attempt int
}

// gpuFinderAt tells who used the GPUs at a time.
func (p *pass) gpuFinderAt(ns int64) *energy.Finder {
	attempt := p.logs.attempts.At(ns)
	key := gpuFinderKey{p.logs.packageAt(ns), attempt.Number}

	if p.gpuFinders[key] == nil {
		fleet := key.pkg.fleet
		if len(fleet) == 0 {
			fleet = energy.FleetOfPlan(attempts.Plan(attempt.Sidecars).GPUs, nil)
		}
		p.gpuFinders[key] = energy.NewFinder(fleet)
	}
	return p.gpuFinders[key]
}

// gpuPlaces returns where the workers had GPUs, in any attempt.
func (l *logDir) gpuPlaces() (places []stats.Place) {
	for _, p := range l.packages {
		places = append(places, p.fleet.Places()...)
	}
	if len(places) > 0 {
		return places
	}
	return energy.FleetOfPlan(l.wholePlan().GPUs, nil).Places()
}

// warnOfUnplannedGPUs names the workers that have none, in an attempt whose other workers have.
func (l *logDir) warnOfUnplannedGPUs() {
	for _, a := range l.attempts {
		plan := attempts.Plan(a.Sidecars)
		workers := strings.Join(plan.WorkersWithoutGPUs(), ", ")
		if len(plan.GPUs) == 0 || workers == "" {
			continue
		}

		warning := "the throughput per GPU leaves out the GPUs of " + workers + ", which were not in the plan: name them with --gpus"
		if slices.ContainsFunc(l.packages, func(p *powerPackage) bool { return p.hasPower && p.attempt == a.Number }) {
			warning = "the energy leaves out " + workers + ", whose GPUs were not in the plan"
		}
		l.warnings = distinct.Append(l.warnings, warning)
	}
}
