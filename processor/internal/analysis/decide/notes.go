package decide

import (
	"fmt"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
)

// notes give the numbers behind the answer of a contest that has a winner, as sentences.
func (c *contest) notes() (sentences []string) {
	var clauses []string
	runnerUp := c.runnerUp()
	if runnerUp != nil {
		clauses = append(clauses, "the runner-up, "+c.standing(runnerUp))
	}
	if rival := c.rival(); rival != nil && rival != runnerUp {
		clauses = append(clauses, "the best of another configuration, "+c.standing(rival))
	}

	for _, l := range c.closeLimits() {
		span := spanText(c.winner().means[l.figure], l.figure, l.bound)
		clauses = append(clauses, fmt.Sprintf("the winner's %s may be %s, so it may in truth miss %s", titleOf(l.figure), span, l.text))
	}
	if c.winner().isDisputed() {
		const disputed = "the winner's servers counted other work than its client (client_server_mismatch): its run's report says how much"
		clauses = append(clauses, disputed)
	}
	if c.winner().isOverloaded() {
		clauses = append(clauses, "the winner's rate was not sustained (rate_not_sustained), so a longer run would have longer latencies")
	}
	if valid := c.fewestRepeats(); valid < len(c.winner().windows) {
		clauses = append(clauses, "the winner has "+c.winner().validShare(valid))
	}
	clauses = append(clauses, c.clausesOnNearMisses()...)
	if titles := c.restingOnFewRequests(); len(titles) > 0 {
		clauses = append(clauses, fmt.Sprintf("the winner had few requests for its %s: run it for longer", strings.Join(titles, " and ")))
	}

	for _, clause := range clauses {
		sentences = append(sentences, cli.Sentence(clause))
	}
	return sentences
}

// standing says how a candidate that qualifies stands to the winner.
func (c *contest) standing(other *candidate) string {
	own := c.winner().means[c.rankedBy]
	value := other.means[c.rankedBy].Mean
	least, most := own.span()
	text := fmt.Sprintf("%s, has %s", other, c.score(other, least, most))

	if least < most {
		where := "outside"
		if own.spans(value) {
			where = "within"
		}
		text += fmt.Sprintf(", %s the winner's interval of %s", where, spanText(own, c.rankedBy, value))
	}
	if p := c.pValue(c.winner(), other); maybe.Known(p) {
		text += "; Welch's test gives " + cli.PValue(p)
	}
	return text
}

// spanText takes the value that a reader will hold the span against.
func spanText(m mean, figure string, beside float64) string {
	least, most := m.span()
	least = max(least, 0)

	from := quantity(least, figure, most, beside)
	if !maybe.Known(most) {
		return from + " or more"
	}
	return from + " to " + quantity(most, figure, least, beside)
}
