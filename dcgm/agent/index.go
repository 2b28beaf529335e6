package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// driverDir has an entry for each GPU of the node, also for those that a cgroup or a container hides.
const driverDir = "/sys/bus/pci/drivers/nvidia"

// nodeBusIDs returns the PCI addresses of all the node's GPUs, in order.
func nodeBusIDs(dir string) (ids []string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*:*:*")) // the pattern is sound
	for _, path := range paths {
		ids = append(ids, normalBusID(filepath.Base(path)))
	}
	slices.Sort(ids)
	return ids
}

// normalBusID gives the domain eight digits, as the libraries do; the kernel writes four.
func normalBusID(id string) string { return strings.ToUpper(fmt.Sprintf("%016s", id)) }

// number gives each GPU the node's index: its place in PCI order among all the
// node's GPUs, as nvidia-smi shows outside any job. The libraries count only
// the GPUs that they may use, from 0 up to listed.
func number(gpus []*gpu, listed int, nodeBusIDs []string) (warning string) {
	place := func(g *gpu) int { return slices.Index(nodeBusIDs, normalBusID(g.BusID)) }
	allHavePlaces := !slices.ContainsFunc(gpus, func(g *gpu) bool { return place(g) < 0 })

	index := func(g *gpu) int { return g.id }
	switch {
	case allHavePlaces:
		index = place
		if len(nodeBusIDs) > listed {
			warning = fmt.Sprintf("only %d of the node's %d GPUs are visible here: they keep the node's indexes", listed, len(nodeBusIDs))
		}
	case slices.ContainsFunc(gpus, func(g *gpu) bool { return g.Minor == nil }):
		warning = "the node's GPUs cannot be listed, so the indexes are the library's: they are right only if this step sees every GPU"
	// Minor numbers need not follow PCI order, so they decide only if they prove that GPUs are hidden.
	case slices.ContainsFunc(gpus, func(g *gpu) bool { return *g.Minor >= listed }):
		index = func(g *gpu) int { return *g.Minor }
		warning = "some of the node's GPUs are hidden here, and " + driverDir + " does not list them: indexes follow /dev/nvidiaN"
	}

	for _, g := range gpus {
		g.index = index(g)
	}
	return warning
}
