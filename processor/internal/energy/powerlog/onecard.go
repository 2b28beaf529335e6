package powerlog

import (
	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// checkOneCard looks for signs that the rows under one name are of several cards, whose power would be averaged and not added.
func (c *Card) checkOneCard(near window.Span) []schema.Detail {
	readings, twins := c.readingsIn(near), c.twinsIn(near)
	if ids := c.identitiesOf(readings, twins); len(ids) > 1 {
		return []schema.Detail{reason.LogTwoIdentities.Detailf("%s is two cards, %.60s and %.60s", c, ids[0], ids[1])}
	}
	if !c.lacksIdentity(readings) {
		return nil
	}

	rows, sure := cardsInTurn(readings)
	if len(twins) >= minBursts && 2*len(twins) >= len(readings) {
		rows = 1 + (len(twins)+len(readings)-1)/len(readings)
		sure = true
	}

	switch {
	case !sure:
		return nil
	case c.loggedIndex == noIndex:
		return []schema.Detail{reason.LogWithoutNames.Detailf(
			"%s has %d rows at a time, and no column says which GPU each is of", c.paths(), rows)}
	}
	return []schema.Detail{reason.LogTwoCards.Detailf("%s has %d rows at a time, as if that many cards had its index", c, rows)}
}

func (c *Card) lacksIdentity(readings []audit.Reading) bool {
	return len(readings) > 0 && c.identities[readings[0].UUID] == identity{}
}

// Doubts names the cards whose rows may be of several, where that is not sure enough for a fault.
func Doubts(cards []*Card, span window.Span) []schema.Detail {
	for _, card := range cards {
		readings := card.readingsIn(widened(span))
		if !card.lacksIdentity(readings) {
			continue
		}
		if rows, sure := cardsInTurn(readings); rows > 1 && !sure {
			return []schema.Detail{reason.LogMayBeTwoCards.Detailf(
				"the rows of %s repeat a pattern of %d, as if they were of that many cards in turn", card, rows)}
		}
	}
	return nil
}

// identitiesOf returns the different ones among some rows.
func (c *Card) identitiesOf(readings []audit.Reading, twins []twin) (ids []identity) {
	if len(c.identities) == 1 && len(readings) > 0 {
		return c.identities
	}

	seen := map[int32]bool{}
	add := func(place int32) {
		if !seen[place] {
			seen[place] = true
			ids = append(ids, c.identities[place])
		}
	}
	for _, reading := range readings {
		add(reading.UUID)
	}
	for _, t := range twins {
		add(t.identity)
	}
	return ids
}

// checkOneName looks for a card that would count twice.
func checkOneName(cards []*Card, near window.Span) []schema.Detail {
	ownerOf := map[string]*Card{}
	for _, card := range cards {
		for _, id := range card.identitiesOf(card.readingsIn(near), nil) {
			if owner := ownerOf[id.uuid]; id.uuid != "" && owner != nil && owner != card {
				return []schema.Detail{reason.LogCardTwice.Detailf("%s and %s are one card, %.60s", owner, card, id.uuid)}
			}
			ownerOf[id.uuid] = card
		}
	}
	return nil
}
