package loggpus

import (
	"fmt"
	"maps"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/hostname"
	"srtscope/internal/reason"
	"srtscope/processor/internal/energy/powerlog"
)

// CheckNamedNodes refuses --gpus of a node that no log is of.
func CheckNamedNodes(log *powerlog.Log, named powerlog.Names) error {
	var nodes []string
	for _, node := range log.Nodes {
		nodes = append(nodes, node.Name)
	}

	for _, name := range named {
		isLogged := slices.ContainsFunc(log.Nodes, func(node *powerlog.Node) bool { return namesNode(name, node) })
		if name.Node != "" && !isLogged {
			return fmt.Errorf("--gpus names the node %.60q, and the logs are of %s: name a log's node with --power-log NODE=FILE",
				name.Node, reason.ListNames(nodes))
		}
	}
	return nil
}

func (c *chooser) checkAllFound() {
	for _, name := range c.named {
		if !c.found[name] && len(c.log.Nodes) > 0 && (!name.IsIndex() || name.Node != "") {
			c.fault(reason.LogDeviceMissing, "no log has a GPU %.60q; they have %s", name, namesOfCards(c.log.Cards()))
		}
	}

	switch {
	case len(c.Fleet) > 0 || len(c.Faults) > 0:
	case len(c.log.Nodes) == 0:
		c.Faults = c.log.FaultsOfEmptyLog()
	default:
		c.fault(reason.LogNodeMissing, "no log is of %s, where an attempt ran", reason.ListNames(WorkerHosts(c.Plan)))
	}
}

// checkAgainstPlan looks for a part of the deployment that passes for all of it, and the other way round.
func (c *chooser) checkAgainstPlan() {
	hosts := WorkerHosts(c.Plan)
	unlogged, strangers := c.unmatched()
	seen := fmt.Sprintf("the logs give %s of %s, and the plan has %s on %s",
		reason.HowMany(len(c.Fleet), "GPU"), reason.HowMany(len(c.log.Nodes), "node"),
		reason.HowMany(len(c.planned), "GPU"), reason.ListNames(hosts))

	switch {
	case len(c.Fleet) < len(c.planned) && (len(c.log.Nodes) < len(hosts) || len(c.named) == 0):
		c.fault(reason.LogNodeMissing, "%s", seen)
	case len(unlogged) > len(strangers) && len(unlogged) < len(c.byHost):
		c.fault(reason.LogNodeMissing, "no log is of %s, which has GPUs in the plan", reason.ListNames(unlogged))
	case len(unlogged) > 0 && len(strangers) > 0 && (len(unlogged) < len(c.byHost) || contradict(strangers, unlogged)):
		c.doubt(reason.LogsDiffer, "the log of %s is taken for that of %s", strangers[0].Name, unlogged[0])
	case len(c.Fleet) < len(c.planned):
		c.doubt(reason.FewerThanPlanned, "%s", seen)
	case len(c.planned) > 0 && len(c.Fleet) > len(c.planned) && len(c.named) == 0:
		c.doubt(reason.LogsDiffer, "%s", seen)
	case len(c.planned) == 0 && len(c.log.Nodes) < len(hosts):
		c.doubt(reason.LogsDiffer, "the workers are on %s, and the energy is of only %s",
			reason.ListNames(hosts), reason.HowMany(len(c.log.Nodes), "node"))
	}
}

// unmatched returns the hosts of the plan's GPUs that have no log of their name, and the nodes that have no planned GPU.
func (c *chooser) unmatched() (hosts []string, nodes []*powerlog.Node) {
	logged := map[string]bool{}
	for _, node := range c.log.Nodes {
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
		isOfOtherSort := func(host string) bool { return isAddress(host) != isAddress(node.Name) }
		return !node.NameIsMadeUp && !slices.ContainsFunc(hosts, isOfOtherSort)
	})
}

// checkForCopies cannot be sure, since without a UUID nothing says that two cards are one.
func (c *chooser) checkForCopies() {
	firstWith := map[audit.Reading]*powerlog.Card{}
	for _, card := range c.Cards {
		if len(card.Readings) == 0 {
			continue
		}

		middle := card.Readings[len(card.Readings)/2]
		switch other := firstWith[middle]; {
		case other == nil:
			firstWith[middle] = card
		case other.Host != card.Host && card.UUIDs[0] == "" && slices.Equal(other.Readings, card.Readings):
			c.doubt(reason.LogsDiffer, "%s and %s have the very same readings, and both count", other, card)
			return
		}
	}
}
