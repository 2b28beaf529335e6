package processor

import (
	"fmt"
	"slices"

	"srtscope/dcgm/audit"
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
			return fmt.Errorf("--gpus names the node %.60q, and the logs are of %s: name a log's node with --power-log NODE=FILE", name.Node, listNames(nodes))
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

	if len(c.fleet) == 0 && len(c.faults) == 0 {
		c.faults = log.FaultsOfEmptyLog()
	}
}

// checkAgainstPlan looks for a part of the deployment that passes for all of it, and the other way round.
func (c *chooser) checkAgainstPlan(log *powerlog.Log) {
	hosts := workerHosts(*c.plan)
	seen := fmt.Sprintf("the logs give %s of %s, and the plan has %s on %s",
		plural(len(c.fleet), "GPU"), plural(len(log.Nodes), "node"), plural(len(c.planned), "GPU"), listNames(hosts))

	switch {
	case len(c.fleet) < len(c.planned) && (len(log.Nodes) < len(hosts) || len(c.named) == 0):
		c.fault(reason.LogNodeMissing, "%s", seen)
	case len(c.fleet) < len(c.planned):
		c.doubts = append(c.doubts, reason.FewerThanPlanned.Detailf("%s", seen))
	case len(c.planned) > 0 && len(c.fleet) > len(c.planned) && len(c.named) == 0:
		c.doubts = append(c.doubts, reason.LogsDiffer.Detailf("%s", seen))
	case len(c.planned) == 0 && len(log.Nodes) < len(hosts):
		c.doubts = append(c.doubts, reason.LogsDiffer.Detailf(
			"the workers are on %s, and the energy is of only %s", listNames(hosts), plural(len(log.Nodes), "node")))
	}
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
