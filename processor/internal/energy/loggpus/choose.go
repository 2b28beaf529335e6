// Package loggpus says which GPUs of the power logs count under a plan, and whose they are.
package loggpus

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/hostname"
	"srtscope/internal/reason"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/energy/powerlog"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Choice is the GPUs of the power logs that count under one plan: those of --gpus, else those of the plan, else all.
type Choice struct {
	Plan  schema.Plan
	Fleet energy.Fleet
	Cards []*powerlog.Card // one for each of the Fleet

	// Faults make the energy unknown, and Doubts are warnings.
	Faults, Doubts []schema.Detail
	// NotPlanned names the GPUs that the plan alone has left out.
	NotPlanned []string
}

// chooser makes a Choice.
type chooser struct {
	Choice
	log   *powerlog.Log
	named powerlog.Names
	found map[powerlog.Name]bool

	planned energy.Fleet
	byHost  map[string]energy.Fleet // by hostname.Key, and then by index
	// onlyWorker is the plan's one worker, or "" if it has none or several.
	onlyWorker string
}

// Choose takes the GPUs that --gpus has named, and the WorkerHosts of all the run's attempts.
func Choose(log *powerlog.Log, named powerlog.Names, plan schema.Plan, allHosts []string) *Choice {
	c := newChooser(log, named, plan)
	ownHosts := WorkerHosts(plan)
	unlogged, _ := c.unmatched()
	allHostsLogged := len(c.byHost) > 0 && len(unlogged) == 0

	for _, node := range log.Nodes {
		names := c.namesOn(node)
		isNamed := slices.ContainsFunc(names, func(name powerlog.Name) bool { return name.Node != "" })
		isPlanned := c.plannedOn(node) != nil

		switch {
		case isAmong(node, allHosts) && !isAmong(node, ownHosts): // it is another attempt's
		case allHostsLogged && !isPlanned && !isNamed:
			c.NotPlanned = append(c.NotPlanned, "the node "+node.Name)
		case len(names) > 0:
			c.addNamed(node, names)
		case isPlanned:
			c.addPlanned(node)
		default:
			c.add(node, node.Cards, true)
		}
	}

	c.checkAllFound()
	if len(c.Faults) == 0 {
		c.checkAgainstPlan()
	}
	c.checkForCopies()
	return &c.Choice
}

func newChooser(log *powerlog.Log, named powerlog.Names, plan schema.Plan) *chooser {
	c := &chooser{
		Choice:  Choice{Plan: plan},
		log:     log,
		named:   named,
		found:   map[powerlog.Name]bool{},
		planned: energy.FleetOfPlan(plan.GPUs, nil),
		byHost:  map[string]energy.Fleet{},
	}

	for _, gpu := range c.planned {
		key := hostname.Key(gpu.Host)
		c.byHost[key] = append(c.byHost[key], gpu)
	}
	for _, gpus := range c.byHost {
		slices.SortFunc(gpus, func(a, b energy.GPU) int { return a.Index - b.Index })
	}

	workers, _ := c.planned.ByWorker()
	workers = append(workers, plan.WorkersWithoutGPUs()...)
	if len(workers) == 1 {
		c.onlyWorker = workers[0]
	}
	return c
}

func isAmong(node *powerlog.Node, hosts []string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool { return hostname.Same(host, node.Name) })
}

func namesNode(name powerlog.Name, node *powerlog.Node) bool {
	return hostname.Same(name.Node, node.Name)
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
	all := namesOfCards(node.Cards)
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
			c.fault(reason.LogDeviceMissing, "%s has no GPU of index %s, and calls its GPUs %s", node.Name, name, all)
		case name.IsIndex():
			c.fault(reason.LogDeviceMissing, "%s has no power reading of GPU %s, only of %s", node.Name, name, all)
		default:
			continue
		}
		c.found[name] = true
	}

	cards := slices.DeleteFunc(slices.Clone(node.Cards), func(card *powerlog.Card) bool { return !chosen[card] })
	c.add(node, cards, false)
}

func namesOfCards(cards []*powerlog.Card) string {
	var names []string
	for _, card := range cards {
		names = append(names, card.Name())
	}
	return reason.ListNames(names)
}

// addPlanned counts the plan's GPUs. A log that has just as many is taken for theirs, whatever it calls them.
func (c *chooser) addPlanned(node *powerlog.Node) {
	planned := c.plannedOn(node)
	plannedAs := c.matchPlan(node)

	var cards []*powerlog.Card
	var others []string
	for _, card := range node.Cards {
		if _, isPlanned := plannedAs[card]; isPlanned {
			cards = append(cards, card)
		} else {
			others = append(others, card.String())
		}
	}

	switch {
	case len(cards) == len(planned):
		c.NotPlanned = append(c.NotPlanned, others...)
	case len(node.Cards) == len(planned):
		cards = node.Cards
	default:
		var names []string
		for _, gpu := range planned {
			names = append(names, nameInPlan(gpu))
		}
		c.fault(reason.LogDeviceMissing, "the plan has the GPUs %s of %s, and its log has %s",
			reason.ListNames(names), node.Name, namesOfCards(node.Cards))
	}
	c.add(node, cards, false)
}

func (c *chooser) plannedOn(node *powerlog.Node) energy.Fleet {
	return c.byHost[hostname.Key(node.Name)]
}

func nameInPlan(gpu energy.GPU) string {
	if gpu.Index >= 0 {
		return fmt.Sprint(gpu.Index)
	}
	return cmp.Or(gpu.UUID(), "one that the job did not hold")
}

// matchPlan returns the planned GPU that each card is, by its UUID or else its index.
func (c *chooser) matchPlan(node *powerlog.Node) map[*powerlog.Card]energy.GPU {
	held := c.heldIfLoggedInside(node)
	plannedAs := map[*powerlog.Card]energy.GPU{}

	for _, gpu := range c.plannedOn(node) {
		cards := node.Find(powerlog.UUIDName(gpu.UUID()))
		index := gpu.Index
		if held != nil {
			index = slices.Index(held, gpu.Index)
		}
		if len(cards) == 0 && index >= 0 && node.Cards[0].Indexed {
			cards = node.Find(powerlog.IndexName(index))
		}

		if len(cards) == 1 {
			plannedAs[cards[0]] = gpu
		}
	}
	return plannedAs
}

// heldIfLoggedInside returns the node's indexes of the job's GPUs, if the log has just as many from 0.
// That is how nvidia-smi counts inside a cgroup.
func (c *chooser) heldIfLoggedInside(node *powerlog.Node) []int {
	last := len(node.Cards) - 1
	for _, held := range c.Plan.JobGPUs {
		if hostname.Same(held.Host, node.Name) && len(held.Indexes) == len(node.Cards) && node.Cards[last].Index == last {
			return held.Indexes
		}
	}
	return nil
}

// add counts some cards of a node, and gives them their workers as far as the plan tells.
func (c *chooser) add(node *powerlog.Node, cards []*powerlog.Card, unchosen bool) {
	planned := c.plannedOn(node)
	plannedAs := c.matchPlan(node)
	allMatch := !slices.ContainsFunc(cards, func(card *powerlog.Card) bool { return plannedAs[card].Device == nil })

	for place, card := range cards {
		var gpu energy.GPU
		switch {
		case allMatch:
			gpu = plannedAs[card]
		case len(cards) == len(planned) && planned[0].Index >= 0 && len(cards) == len(node.Cards):
			gpu = planned[place]
		case c.onlyWorker != "":
			gpu = energy.GPU{Roles: []string{stats.RoleOfWorker(c.onlyWorker)}, Workers: []string{c.onlyWorker}}
		}
		gpu.Device = &card.Device
		gpu.Logged = &energy.Logged{Name: card.String(), Unchosen: unchosen}

		c.Fleet = append(c.Fleet, gpu)
		c.Cards = append(c.Cards, card)
		if len(card.Readings) == 0 {
			c.fault(reason.LogDeviceMissing, "%s has no power reading", card)
		}
	}
}

func (c *chooser) fault(why *reason.Reason, format string, args ...any) {
	c.Faults = append(c.Faults, why.Detailf(format, args...))
}

func (c *chooser) doubt(why *reason.Reason, format string, args ...any) {
	c.Doubts = append(c.Doubts, why.Detailf(format, args...))
}
