package host

import (
	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
)

// checkEachNode holds each node against its own GPUs and CPUs, since a large node would hide a small one in the sum.
func (e Evidence) checkEachNode(sum *Energy, nodes, cpus *roster) {
	gpus := map[*node]stats.Amount{}
	hosts, parts := e.GPUs.ByHost()
	for _, host := range hosts {
		n := nodes.find(NamesOf(host, e.SidecarHost))
		gpus[n] = gpus[n].Plus(parts[host].Amount())
	}

	for _, n := range nodes.all {
		var ofCPUs []*machine
		if same := cpus.find(n.Names); same != nil {
			ofCPUs = same.machines
		}
		checkAboveParts(sum, n.machines, ofCPUs, gpus[n])
	}
}

// checkAboveParts limits a sum if some whole machines have less energy than their GPUs and CPUs.
func checkAboveParts(sum *Energy, wholes, cpus []*machine, gpus stats.Amount) {
	whole := stats.Exactly(0)
	var labels []string
	for _, m := range wholes {
		if !m.best().Known() {
			return
		}
		whole = whole.Plus(m.best().Amount)
		labels = append(labels, m.best().Label)
	}

	parts := stats.Exactly(0).Plus(gpus)
	cpus = countedOf(cpus)
	if len(cpus) <= len(wholes) { // else some are of other machines
		for _, m := range cpus {
			if m.best().isSound() && !m.isGuess {
				parts = parts.Plus(m.best().Amount)
			}
		}
	}

	if len(wholes) > 0 && whole.High < parts.Low {
		sum.limit(reason.NodeBelowParts.Detailf("%s gives %.0f J, and the GPUs and CPUs there alone used %.0f J",
			reason.ListNames(labels), whole.Value, parts.Value))
	}
}
