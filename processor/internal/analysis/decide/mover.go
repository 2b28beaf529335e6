package decide

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
)

// mover works out the choices under each value of one limit.
type mover struct {
	query *Query
	// moved has the query's tightest bound, or NaN.
	moved  limit
	prefix string
	fixed  []limit
}

func (q *Query) newMover(figure string) *mover {
	m := &mover{query: q, moved: limit{figure: figure, isUpper: true, inclusive: true, bound: maybe.Unknown}}
	for _, l := range q.limits {
		switch {
		case !m.replaces(l):
			m.fixed = append(m.fixed, l)
		case !maybe.Known(m.moved.bound) || l.bound < m.moved.bound:
			m.moved = l
		}
	}

	m.prefix = shortName(figure) + "<"
	if m.moved.inclusive {
		m.prefix += "="
	}
	m.moved.text = m.prefix + ValueMark
	return m
}

func (m *mover) replaces(l limit) bool { return l.figure == m.moved.figure && l.isUpper }

func (m *mover) over(contests []*contest) MovableLimit {
	movable := MovableLimit{Figure: m.moved.figure, Prefix: m.prefix, GivenS: m.moved.bound}
	for _, l := range m.fixed {
		movable.Fixed = append(movable.Fixed, l.text)
	}

	for _, c := range contests {
		var entrants []entrant
		for _, candidate := range c.candidates {
			e := entrant{candidate: candidate, place: len(movable.MetFromS), fromS: m.metFromS(candidate), nearFromS: m.nearFromS(candidate)}
			movable.MetFromS = append(movable.MetFromS, e.fromS)
			if maybe.Known(e.fromS) && e.has(c.rankedBy) {
				entrants = append(entrants, e)
			}
		}
		movable.Outcomes = append(movable.Outcomes, m.outcomes(c, entrants, len(contests) > 1))
	}
	return movable
}

// entrant is a candidate that qualifies once the limit is loose enough.
type entrant struct {
	*candidate
	place int // among the ranking's points
	fromS float64
	// nearFromS is where the limit enters its interval. It is infinite if there is none.
	nearFromS float64
}

func (m *mover) nearFromS(c *candidate) float64 {
	if least, most := c.means[m.moved.figure].span(); least < most {
		return least
	}
	return math.Inf(1)
}

func (m *mover) metFromS(c *candidate) float64 {
	meanS := c.means[m.moved.figure].Mean
	switch {
	case slices.ContainsFunc(c.misses, func(l limit) bool { return !m.replaces(l) }):
		return maybe.Unknown
	case !c.has(m.moved.figure):
		return Unlimited
	case m.moved.inclusive:
		return meanS * (1 - rounding)
	}
	return justAbove(meanS * (1 + rounding))
}

func justAbove(value float64) float64 { return math.Nextafter(value, math.Inf(1)) }

// outcomes changes the answer with each stage, and within one where the limit enters or leaves an interval that a note tells of.
func (m *mover) outcomes(c *contest, entrants []entrant, withShape bool) (outcomes []Outcome) {
	slices.SortStableFunc(entrants, func(a, b entrant) int { return cmp.Compare(a.fromS, b.fromS) })
	noWinner := c.answer(withShape, m.noWinnerWording(entrants))

	for _, s := range stagesOf(c, entrants) {
		s.contenders = s.contendersAmong(c, entrants)
		for boundS := s.fromS; boundS < s.untilS || len(outcomes) == 0; boundS = s.nextChangeS(m.moved.figure, boundS) {
			if len(s.leaders) > 0 {
				outcomes = append(outcomes, m.outcome(c, s, boundS, withShape))
				continue
			}

			outcome := Outcome{FromS: boundS, Winner: NoWinner, Answer: noWinner}
			if contender := s.contenderAt(boundS); contender != nil {
				outcome.Notes = notesWithoutWinner([]string{contender.String()})
			}
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// outcome holds a contest between those of a stage alone.
func (m *mover) outcome(whole *contest, s stage, boundS float64, withShape bool) Outcome {
	moved := m.moved
	moved.bound = max(boundS, s.leaders[0].means[moved.figure].Mean) // rounding lets it lie a hair below
	query := *m.query
	query.limits = m.fixed
	if boundS != Unlimited {
		query.limits = append([]limit{moved}, m.fixed...)
	}

	c := *whole
	c.Query = &query
	c.candidates = nil
	for _, leader := range s.leaders {
		c.candidates = append(c.candidates, leader.withMisses())
	}
	if s.challenger != nil {
		c.candidates = append(c.candidates, s.challenger.withMisses(moved))
	}
	if contender := s.contenderAt(boundS); contender != nil && (s.challenger == nil || contender.place != s.challenger.place) {
		c.candidates = append(c.candidates, contender.withMisses(moved))
	}

	choice := c.choose(withShape)
	return Outcome{FromS: boundS, Winner: s.leaders[0].place, Answer: choice.Answer, Notes: choice.Notes}
}

// withMisses returns a copy that misses just these limits.
func (c *candidate) withMisses(limits ...limit) *candidate {
	changed := *c
	changed.misses = limits
	return &changed
}

// noWinnerWording takes the entrants in order.
func (m *mover) noWinnerWording(entrants []entrant) string {
	figure := m.moved.figure
	if len(entrants) == 0 || !entrants[0].has(figure) {
		return "no point qualifies, whatever the limit on " + titleOf(figure)
	}

	nearest := entrants[0]
	meanS := nearest.means[figure].Mean
	return fmt.Sprintf("no point qualifies: the nearest, %s, misses %s with %s", nearest.candidate, m.moved.text, cli.Duration(meanS))
}
