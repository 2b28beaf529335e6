package powerlog

import (
	"fmt"
	"slices"

	"srtscope/internal/reason"
)

// dropStrays takes a name that a row or two have, in a log of many, for damage and not for a GPU.
// One that the log begins with is a GPU that was lost.
func (l *Log) dropStrays() {
	const (
		maxStrayRows = 2
		// minFactor compares the rows of the file's fullest card with the stray's.
		minFactor = 5
	)

	fullest := map[*source]int{}
	for _, card := range l.Cards() {
		fullest[card.sources[0]] = max(fullest[card.sources[0]], card.rows)
	}
	isStray := func(card *Card) bool {
		return !card.inFirstRound && card.rows <= maxStrayRows && minFactor*card.rows < fullest[card.sources[0]]
	}

	for _, node := range l.Nodes {
		for _, card := range node.Cards {
			if isStray(card) && len(l.opts.Named) == 0 {
				card.becomeDamage()
			}
		}
		node.Cards = slices.DeleteFunc(node.Cards, isStray)
	}
	l.Nodes = slices.DeleteFunc(l.Nodes, func(node *Node) bool { return len(node.Cards) == 0 })
}

// becomeDamage is for a card that is only a garbled name.
func (c *Card) becomeDamage() {
	file := c.sources[0]
	file.damage = append(file.damage, c.damage...)
	for _, reading := range c.Readings {
		detail := reason.LogRowMalformed.Detailf("%s has a row of a GPU %s, which its other rows do not know", c.paths(), c.strayName())
		file.damage = append(file.damage, damage{from: reading.Unix, to: reading.Unix, Detail: detail})
	}
}

func (c *Card) strayName() string {
	if c.loggedIndex != noIndex {
		return fmt.Sprint(c.loggedIndex)
	}
	return fmt.Sprintf("%.60q", c.identities[0])
}
