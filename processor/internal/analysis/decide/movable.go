package decide

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Decision is a ranking, and how its choices change when a limit on a latency moves.
type Decision struct {
	*schema.Ranking
	// SharedSettings have one value in all runs.
	SharedSettings map[string]string
	// Movable has first the latencies that the query limits.
	Movable []MovableLimit
}

// MovableLimit is an upper limit on one latency, with the choices under every value of it.
// It takes the place of the query's upper limits on that figure, and the others stay.
type MovableLimit struct {
	Figure string
	// Prefix is the limit without its value, as --slo takes it: "ttft_p99<=".
	Prefix string
	// GivenS is the query's own value, or NaN.
	GivenS float64
	// Fixed has the texts of the limits that stay.
	Fixed []string

	// MetFromS has, for each of the ranking's points, the least value under which it meets all limits, or NaN.
	MetFromS []float64
	// Outcomes has those of each of the ranking's choices, from the tightest limit on.
	Outcomes [][]Outcome
}

// Outcome is the choice under the values of a limit from FromS up to that of the next Outcome.
type Outcome struct {
	FromS float64
	// Winner is a place among the ranking's points, or NoWinner.
	Winner int
	Answer string
	// Notes are those of a schema.Choice that tell of the winner and the runner-up.
	Notes []string
}

// NoWinner means that no point qualifies.
const NoWinner = -1

// usualLimits are the latencies that can always be moved, from the one that is limited most often.
var usualLimits = []string{"client_ttft_p99_s", "client_tpot_p99_s", "client_ttft_p50_s", "client_tpot_p50_s"}

// Decide is Best, with the choices under other limits.
func Decide(configs []*Configuration, q *Query) (*Decision, error) {
	contests, err := q.contestsOf(configs)
	if err != nil {
		return nil, err
	}

	decision := &Decision{Ranking: q.rankingOf(configs, contests), SharedSettings: sharedSettings(configs)}
	for _, figure := range q.movableFigures() {
		isKnownIn := func(c *contest) bool { return len(c.lacking(figure)) < len(c.candidates) }
		if slices.ContainsFunc(contests, isKnownIn) {
			decision.Movable = append(decision.Movable, q.newMover(figure).over(contests))
		}
	}
	return decision, nil
}

func (q *Query) movableFigures() (figures []string) {
	for _, l := range q.limits {
		if l.isUpper && figureNamed(l.figure).Unit == seconds {
			figures = append(figures, l.figure)
		}
	}
	return distinct.Append(distinct.Of(figures), usualLimits...)
}

// mover works out the choices under each value of one limit.
type mover struct {
	query *Query
	// moved has the query's tightest bound, or NaN. Its text names no value, so that a sentence holds for many.
	moved limit
	fixed []limit
}

func (q *Query) newMover(figure string) *mover {
	moved := limit{text: "on " + titleOf(figure), figure: figure, isUpper: true, inclusive: true, bound: maybe.Unknown}
	m := &mover{query: q, moved: moved}
	for _, l := range q.limits {
		switch {
		case !m.replaces(l):
			m.fixed = append(m.fixed, l)
		case !maybe.Known(m.moved.bound) || l.bound < m.moved.bound:
			m.moved.bound = l.bound
			m.moved.inclusive = l.inclusive
		}
	}
	return m
}

func (m *mover) replaces(l limit) bool { return l.figure == m.moved.figure && l.isUpper }

func (m *mover) over(contests []*contest) MovableLimit {
	movable := MovableLimit{Figure: m.moved.figure, Prefix: shortName(m.moved.figure) + "<", GivenS: m.moved.bound}
	if m.moved.inclusive {
		movable.Prefix += "="
	}
	for _, l := range m.fixed {
		movable.Fixed = append(movable.Fixed, l.text)
	}

	for _, c := range contests {
		var entrants []entrant
		for _, candidate := range c.candidates {
			e := entrant{candidate: candidate, place: len(movable.MetFromS), fromS: m.metFromS(candidate)}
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
}

func (m *mover) metFromS(c *candidate) float64 {
	if slices.ContainsFunc(c.misses, func(l limit) bool { return !m.replaces(l) }) {
		return maybe.Unknown
	}

	meanS := c.means[m.moved.figure].Mean
	if m.moved.inclusive {
		return meanS * (1 - rounding)
	}
	return justAbove(meanS * (1 + rounding))
}

func justAbove(value float64) float64 { return math.Nextafter(value, math.Inf(1)) }

// outcomes loosens the limit, and lets the entrants in one by one. An answer changes only
// when the two that lead do, or when the limit leaves the winner's interval.
func (m *mover) outcomes(c *contest, entrants []entrant, withShape bool) []Outcome {
	slices.SortStableFunc(entrants, func(a, b entrant) int { return cmp.Compare(a.fromS, b.fromS) })
	outcomes := []Outcome{{Winner: NoWinner, Answer: c.answer(withShape, m.noWinnerWording(entrants))}}

	var leaders []entrant
	for i, e := range entrants {
		leaders = append(leaders, e)
		slices.SortFunc(leaders, func(a, b entrant) int { return c.compareMerit(a.candidate, b.candidate) })
		leaders = leaders[:min(len(leaders), 2)]

		if slices.Contains(leaders, e) {
			outcomes = append(outcomes, m.outcome(c, leaders, e.fromS, withShape))
		}

		nextS := math.Inf(1)
		if i+1 < len(entrants) {
			nextS = entrants[i+1].fromS
		}
		least, most := leaders[0].means[m.moved.figure].span()
		if least < most && e.fromS <= most && most < nextS {
			outcomes = append(outcomes, m.outcome(c, leaders, justAbove(most), withShape))
		}
	}
	return outcomes
}

// outcome holds a contest between the leaders alone, since the answer speaks of no others.
func (m *mover) outcome(whole *contest, leaders []entrant, boundS float64, withShape bool) Outcome {
	moved := m.moved
	moved.bound = max(boundS, leaders[0].means[moved.figure].Mean) // rounding lets it lie a hair below
	query := *m.query
	query.limits = append([]limit{moved}, m.fixed...)

	c := *whole
	c.Query = &query
	c.candidates = nil
	for _, leader := range leaders {
		qualifying := *leader.candidate
		qualifying.misses = nil
		c.candidates = append(c.candidates, &qualifying)
	}

	choice := c.choose(withShape)
	return Outcome{FromS: boundS, Winner: leaders[0].place, Answer: choice.Answer, Notes: choice.Notes}
}

// noWinnerWording takes the entrants in order.
func (m *mover) noWinnerWording(entrants []entrant) string {
	figure := m.moved.figure
	if len(entrants) == 0 {
		return "no point qualifies, whatever the limit on " + titleOf(figure)
	}

	nearest := entrants[0]
	meanS := nearest.means[figure].Mean
	return fmt.Sprintf("no point qualifies: the nearest, %s, has a %s of %s", nearest.candidate, titleOf(figure), cli.Duration(meanS))
}
