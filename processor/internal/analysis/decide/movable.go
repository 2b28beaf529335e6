package decide

import (
	"math"
	"slices"

	"srtscope/internal/distinct"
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

	// MetFromS has, for each of the ranking's points, the least value under which it meets all limits.
	// That is Unlimited for one that lacks the figure, and NaN for one that misses another limit.
	MetFromS []float64
	// Outcomes has those of each of the ranking's choices, from the tightest limit on.
	Outcomes [][]Outcome
}

// Outcome is the choice under the values of a limit from FromS up to that of the next Outcome.
type Outcome struct {
	FromS float64
	// Winner is a place among the ranking's points, or NoWinner.
	Winner int
	// Answer and Notes are those of a schema.Choice, with ValueMark for the limit's value.
	// Of the points that narrowly miss the limit, they name only the one that would win next, and one that may be as good.
	Answer string
	Notes  []string
}

const (
	// NoWinner means that no point qualifies.
	NoWinner = -1
	// Unlimited is the value that stands for no limit.
	Unlimited = math.MaxFloat64
	// ValueMark is Unicode's character for an object that text has no room for.
	ValueMark = "\uFFFC"
)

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
