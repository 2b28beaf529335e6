package decide

// rival returns the best qualifying point of another configuration than the winner's, or nil.
func (c *contest) rival() *candidate {
	for _, candidate := range c.candidates {
		if c.qualifies(candidate) && candidate.config != c.winner().config {
			return candidate
		}
	}
	return nil
}

// isFollowedByItsOwn means that the runner-up is of the winner's configuration, so that a lead over it does not say which to choose.
func (c *contest) isFollowedByItsOwn() bool {
	runnerUp := c.runnerUp()
	return runnerUp != nil && runnerUp.config == c.winner().config
}

// wordingsAgainstRival say how the winner stands to the rival, and then give the gravest other doubt.
// They take the answer's start without and with the score, and are from the longest to the shortest.
func (c *contest) wordingsAgainstRival(choose, scored string) []string {
	const unnamed = "the next configuration"

	var pointName, shortName string
	if rival := c.rival(); rival != nil {
		pointName = rival.String()
		shortName = rival.config
	}
	if len(shortName) > len(unnamed) {
		shortName = unnamed
	}

	full, brief := c.doubt(c.runnerUp().String())
	return []string{
		scored + c.endingAgainstRival(pointName, full),
		scored + c.endingAgainstRival(shortName, full),
		choose + c.endingAgainstRival(pointName, full),
		choose + c.endingAgainstRival(shortName, full),
		choose + c.endingAgainstRival(pointName, brief),
		choose + c.endingAgainstRival(shortName, brief),
	}
}

// endingAgainstRival takes what to call the rival, and another doubt or "".
func (c *contest) endingAgainstRival(rivalName, doubt string) string {
	lead, isInDoubt := c.leadOverRival(rivalName)
	switch {
	case isInDoubt && doubt != "":
		return ", but " + lead + ", and " + doubt
	case isInDoubt:
		return ", but " + lead
	case doubt != "":
		return ": " + lead + ", but " + doubt
	}
	return ": " + lead
}

// leadOverRival gives a clause, by the same tests as for the runner-up.
func (c *contest) leadOverRival(rivalName string) (clause string, isInDoubt bool) {
	switch rival := c.rival(); {
	case rival == nil:
		return "no other configuration qualifies", false
	case c.isTied(c.winner(), rival):
		return rivalName + " lies within its interval", true
	case c.leadMayBeNoise(c.winner(), rival):
		return "noise may explain its lead over " + rivalName, true
	case c.winner().means[c.rankedBy].N == 1:
		return "it is ahead of " + rivalName, false
	case rival.means[c.rankedBy].N == 1:
		return "it is ahead of the one repeat of " + rivalName, false
	}
	return "it is clearly ahead of " + rivalName, false
}
