package processor

import (
	"fmt"
	"slices"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/energy/powerlog"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// gpuChoice is the GPUs of the power logs that count under one plan: those of --gpus, else those of the plan, else all.
type gpuChoice struct {
	fleet energy.Fleet
	cards []*powerlog.Card // one for each of the fleet

	// faults make the energy unknown, and doubts are warnings.
	faults, doubts []schema.Detail
	// notPlanned names the GPUs that the plan alone has left out.
	notPlanned []string
}

// chooser makes a gpuChoice.
type chooser struct {
	gpuChoice
	named powerlog.Names
	found map[powerlog.Name]bool

	planned energy.Fleet
	byHost  map[string]energy.Fleet // by shortHost, and then by index
	// onlyWorker is the plan's one worker, or "" if it has none or several.
	onlyWorker string
}

func chooseGPUs(log *powerlog.Log, named powerlog.Names, plan *schema.Plan) *gpuChoice {
	c := newChooser(named, plan)

	isPlanned := func(node *powerlog.Node) bool { return c.byHost[shortHost(node.Name)] != nil }
	allHostsLogged := len(c.byHost) > 0 && len(slices.DeleteFunc(slices.Clone(log.Nodes), not(isPlanned))) >= len(c.byHost)
	for _, node := range log.Nodes {
		names := c.namesOn(node)
		switch {
		case allHostsLogged && !isPlanned(node) && !slices.ContainsFunc(names, func(n powerlog.Name) bool { return n.Node != "" }):
			c.notPlanned = append(c.notPlanned, "the node "+node.Name)
		case len(names) > 0:
			c.addNamed(node, names)
		case isPlanned(node):
			c.addPlanned(node)
		default:
			c.add(node, node.Cards, true)
		}
	}

	c.checkAllFound(log)
	if len(c.faults) == 0 {
		c.checkAgainstPlan(log, plan, allHostsLogged)
	}
	c.checkForCopies()
	return &c.gpuChoice
}

func not[T any](test func(T) bool) func(T) bool { return func(item T) bool { return !test(item) } }

func newChooser(named powerlog.Names, plan *schema.Plan) *chooser {
	c := &chooser{named: named, found: map[powerlog.Name]bool{}, planned: energy.FleetOfPlan(plan.GPUs, nil), byHost: map[string]energy.Fleet{}}
	for _, gpu := range c.planned {
		c.byHost[shortHost(gpu.Host)] = append(c.byHost[shortHost(gpu.Host)], gpu)
	}
	for _, gpus := range c.byHost {
		slices.SortFunc(gpus, func(a, b energy.GPU) int { return a.Index - b.Index })
	}

	workers, _ := c.planned.ByWorker()
	if workers = append(workers, plan.WorkersWithoutGPUs()...); len(workers) == 1 {
		c.onlyWorker = workers[0]
	}
	return c
}

// workerHosts returns those on which a plan has GPUs or, if it has none, workers.
func workerHosts(plan schema.Plan) (hosts []string) {
	for _, gpu := range plan.GPUs {
		hosts = append(hosts, gpu.Host)
	}
	for _, t := range plan.Servers() {
		if len(plan.GPUs) == 0 && t.Role != schema.RoleFrontend && t.Host != "" {
			hosts = append(hosts, t.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func namesNode(name powerlog.Name, node *powerlog.Node) bool {
	return name.Node == node.Name || shortHost(name.Node) == shortHost(node.Name) && !strings.Contains(node.Name, "/")
}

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

// namesOn returns the node's own names or, if it has none, those of every node.
func (c *chooser) namesOn(node *powerlog.Node) (names powerlog.Names) {
	var general powerlog.Names
	for _, name := range c.named {
		if name.Node == "" {
			general = append(general, name)
		} else if namesNode(name, node) {
			names = append(names, name)
		}
	}

	if len(names) == 0 {
		return general
	}
	return names
}

func (c *chooser) addNamed(node *powerlog.Node, names powerlog.Names) {
	chosen := map[*powerlog.Card]bool{}
	for _, name := range names {
		switch cards := node.Find(name); {
		case len(cards) > 1:
			c.fault(reason.LogDeviceMissing, "in %s, GPU %s may be any of %s", node.Name, name, namesOfCards(cards))
		case len(cards) == 1 && name.IsIndex() && !cards[0].Indexed && chosen[cards[0]]:
			c.fault(reason.LogDeviceMissing, "%s has no column index, and so no GPU %s", node.Name, name)
		case len(cards) == 1:
			chosen[cards[0]] = true
		case name.IsIndex() && !node.Cards[0].Indexed:
			c.fault(reason.LogDeviceMissing, "%s has no GPU of index %s, and calls its GPUs %s", node.Name, name, namesOfCards(node.Cards))
		case name.IsIndex():
			c.fault(reason.LogDeviceMissing, "%s has no power reading of GPU %s, only of %s", node.Name, name, namesOfCards(node.Cards))
		default:
			continue
		}
		c.found[name] = true
	}
	c.add(node, slices.DeleteFunc(slices.Clone(node.Cards), func(card *powerlog.Card) bool { return !chosen[card] }), false)
}

func namesOfCards(cards []*powerlog.Card) string {
	var names []string
	for _, card := range cards {
		names = append(names, card.Name())
	}
	return listNames(names)
}

// addPlanned takes the plan's indexes if the log has them. A log that was taken inside the job may have just the job's GPUs, numbered from 0.
func (c *chooser) addPlanned(node *powerlog.Node) {
	planned := c.byHost[shortHost(node.Name)]

	var cards []*powerlog.Card
	var others []string
	for _, card := range node.Cards {
		if card.Indexed && placeOfIndex(planned, card.Index) >= 0 {
			cards = append(cards, card)
		} else {
			others = append(others, card.String())
		}
	}

	switch {
	case len(cards) == len(planned):
		c.add(node, cards, false)
		c.notPlanned = append(c.notPlanned, others...)
	case len(node.Cards) == len(planned):
		c.add(node, node.Cards, false)
	default:
		var indexes []string
		for _, gpu := range planned {
			indexes = append(indexes, fmt.Sprint(gpu.Index))
		}
		c.fault(reason.LogDeviceMissing, "the plan has the GPUs %s of %s, and its log has %s", listNames(indexes), node.Name, namesOfCards(node.Cards))
		c.add(node, cards, false)
	}
}

func placeOfIndex(gpus energy.Fleet, index int) int {
	return slices.IndexFunc(gpus, func(gpu energy.GPU) bool { return gpu.Index == index })
}

// add counts some cards of a node, and gives them their workers as far as the plan tells.
func (c *chooser) add(node *powerlog.Node, cards []*powerlog.Card, unchosen bool) {
	planned := c.byHost[shortHost(node.Name)]
	byIndex := !slices.ContainsFunc(cards, func(card *powerlog.Card) bool { return !card.Indexed || placeOfIndex(planned, card.Index) < 0 })

	for place, card := range cards {
		var gpu energy.GPU
		switch {
		case byIndex:
			gpu = planned[placeOfIndex(planned, card.Index)]
		case len(cards) == len(planned):
			gpu = planned[place]
		case c.onlyWorker != "":
			gpu = energy.GPU{Roles: []string{stats.RoleOfWorker(c.onlyWorker)}, Workers: []string{c.onlyWorker}}
		}
		gpu.Device = &card.Device
		gpu.Logged = &energy.Logged{Name: card.String(), Unchosen: unchosen}

		c.fleet = append(c.fleet, gpu)
		c.cards = append(c.cards, card)
		if len(card.Readings) == 0 {
			c.fault(reason.LogDeviceMissing, "%s has no power reading", card)
		}
	}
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

// checkAgainstPlan is for logs that could not all be matched to the plan's hosts.
func (c *chooser) checkAgainstPlan(log *powerlog.Log, plan *schema.Plan, allHostsLogged bool) {
	hosts := workerHosts(*plan)
	seen := fmt.Sprintf("the logs give %s of %s, and the plan has %s on %s",
		plural(len(c.fleet), "GPU"), plural(len(log.Nodes), "node"), plural(len(c.planned), "GPU"), listNames(hosts))

	switch {
	case allHostsLogged:
	case len(c.fleet) < len(c.planned) && (len(log.Nodes) < len(hosts) || len(c.named) == 0):
		c.fault(reason.LogNodeMissing, "%s", seen)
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

func (c *chooser) fault(why *reason.Reason, format string, args ...any) {
	c.faults = append(c.faults, why.Detailf(format, args...))
}
