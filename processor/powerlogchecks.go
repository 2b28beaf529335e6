package processor

import (
	"fmt"
	"maps"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/hostname"
	"srtscope/internal/reason"
	"srtscope/processor/internal/energy/powerlog"
)

// checkNamedNodes refuses --gpus of a node that no log is of.
func (p *powerLog) checkNamedNodes() error {
	var nodes []string
	for _, node := range p.Nodes {
		nodes = append(nodes, node.Name)
	}

	for _, name := range p.named {
		if name.Node != "" && !slices.ContainsFunc(p.Nodes, func(node *powerlog.Node) bool { return namesNode(name, node) }) {
			return fmt.Errorf("--gpus names the node %.60q, and the logs are of %s: name a log's node with --power-log NODE=FILE",
				name.Node, reason.ListNames(nodes))
		}
	}
	return nil
}

func (c *chooser) checkAllFound(log *powerlog.Log) {
	for _, name := range c.named {
		if !c.found[name] && len(log.Nodes) > 0 && (!name.IsIndex() || name.Node != "") {
			c.fault(reason.LogDeviceMissing, "no log has a GPU %.60q; they have %s", name, namesOfCards(log.Cards()))
		}
	}

	switch {
	case len(c.fleet) > 0 || len(c.faults) > 0:
	case len(log.Nodes) == 0:
		c.faults = log.FaultsOfEmptyLog()
	default:
		c.fault(reason.LogNodeMissing, "no log is of %s, where an attempt ran", reason.ListNames(workerHosts(*c.plan)))
	}
}

// checkAgainstPlan looks for a part of the deployment that passes for all of it, and the other way round.
func (c *chooser) checkAgainstPlan(log *powerlog.Log) {
	hosts := workerHosts(*c.plan)
	unlogged, strangers := c.unmatched(log)
	seen := fmt.Sprintf("the logs give %s of %s, and the plan has %s on %s",
		reason.HowMany(len(c.fleet), "GPU"), reason.HowMany(len(log.Nodes), "node"),
		reason.HowMany(len(c.planned), "GPU"), reason.ListNames(hosts))

	switch {
	case len(c.fleet) < len(c.planned) && (len(log.Nodes) < len(hosts) || len(c.named) == 0):
		c.fault(reason.LogNodeMissing, "%s", seen)
	case len(unlogged) > len(strangers) && len(unlogged) < len(c.byHost):
		c.fault(reason.LogNodeMissing, "no log is of %s, which has GPUs in the plan", reason.ListNames(unlogged))
	case len(unlogged) > 0 && len(strangers) > 0 && (len(unlogged) < len(c.byHost) || contradict(strangers, unlogged)):
		c.doubts = append(c.doubts, reason.LogsDiffer.Detailf("the log of %s is taken for that of %s", strangers[0].Name, unlogged[0]))
	case len(c.fleet) < len(c.planned):
		c.doubts = append(c.doubts, reason.FewerThanPlanned.Detailf("%s", seen))
	case len(c.planned) > 0 && len(c.fleet) > len(c.planned) && len(c.named) == 0:
		c.doubts = append(c.doubts, reason.LogsDiffer.Detailf("%s", seen))
	case len(c.planned) == 0 && len(log.Nodes) < len(hosts):
		c.doubts = append(c.doubts, reason.LogsDiffer.Detailf(
			"the workers are on %s, and the energy is of only %s", reason.ListNames(hosts), reason.HowMany(len(log.Nodes), "node")))
	}
}

// unmatched returns the hosts of the plan's GPUs that have no log of their name, and the nodes that have no planned GPU.
func (c *chooser) unmatched(log *powerlog.Log) (hosts []string, nodes []*powerlog.Node) {
	logged := map[string]bool{}
	for _, node := range log.Nodes {
		logged[hostname.Key(node.Name)] = true
		if c.plannedOn(node) == nil {
			nodes = append(nodes, node)
		}
	}

	for _, key := range slices.Sorted(maps.Keys(c.byHost)) {
		if !logged[key] {
			hosts = append(hosts, c.byHost[key][0].Host)
		}
	}
	return hosts, nodes
}

// contradict reports whether some node is called otherwise than any of the hosts can be. A name is not held against an address.
func contradict(nodes []*powerlog.Node, hosts []string) bool {
	isAddress := func(host string) bool { return hostname.IsAddress(host) || hostname.Same(host, "localhost") }
	return slices.ContainsFunc(nodes, func(node *powerlog.Node) bool {
		return !node.NameIsMadeUp && !slices.ContainsFunc(hosts, func(host string) bool { return isAddress(host) != isAddress(node.Name) })
	})
}

// checkForCopies cannot be sure, since without a UUID nothing says that two cards are one.
func (c *chooser) checkForCopies() {
	firstWith := map[audit.Reading]*powerlog.Card{}
	for _, card := range c.cards {
		if len(card.Readings) == 0 {
			continue
		}

		middle := card.Readings[len(card.Readings)/2]
		if other := firstWith[middle]; other != nil && other.Host != card.Host && card.UUIDs[0] == "" && slices.Equal(other.Readings, card.Readings) {
			c.doubts = append(c.doubts, reason.LogsDiffer.Detailf("%s and %s have the very same readings, and both count", other, card))
			return
		}
		if firstWith[middle] == nil {
			firstWith[middle] = card
		}
	}
}
