package processor

import (
	"srtscope/internal/distinct"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/settings"
	"srtscope/processor/internal/signals"
)

// gpuModel returns the models of the GPUs that were planned or measured or, if there are none, of all that were reported.
// It follows scan.
func (p *pass) gpuModel() *string {
	used := energy.FleetOfPlan(p.logs.wholePlan().GPUs, nil)
	for _, pkg := range p.logs.packages {
		used = append(used, pkg.fleet...)
	}

	models := p.logs.loggedModels()
	if len(models) == 0 {
		models = reportedModels(p.gpuSignals.Models, used)
	}
	if len(models) == 0 {
		return nil
	}
	return new(settings.List(models))
}

func (l *logDir) loggedModels() (models []string) {
	if l.log == nil {
		return nil
	}
	for _, w := range l.windows {
		for _, card := range l.log.countedIn(w).Cards {
			if card.Model != "" {
				models = distinct.Append(models, card.Model)
			}
		}
	}
	return models
}

func reportedModels(reported map[signals.GPU]string, used energy.Fleet) (models []string) {
	uuids := map[string]bool{}
	slots := map[energy.Slot]bool{}
	for _, gpu := range used {
		uuids[gpu.UUID()] = true
		slots[energy.Slot{Host: gpu.Host, Index: gpu.Index}] = true
	}

	for gpu, model := range reported {
		if len(used) == 0 || uuids[gpu.UUID] || slots[energy.Slot{Host: gpu.Host, Index: gpu.Index}] {
			models = append(models, model)
		}
	}
	return models
}
