package claim

import (
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// cheapest names the point of each shape whose tokens take the least energy.
func (t *teller) cheapest() (answer Answer) {
	var winners []string
	for place, p := range t.ranking.Points {
		if !p.Best {
			continue
		}

		name := p.Name
		if len(t.ranking.Choices) > 1 {
			name += " for " + t.ranking.Choices[p.Choice].Shape
		}
		text := fmt.Sprintf("%s, at %s per output token", name, joules(p))
		if other := t.runnerUpOf(place); other != nil && mayBeAsCheap(*other, p) {
			text += ", though " + other.Name + " may be as cheap"
		}
		winners = append(winners, text)
		answer.Claims = append(answer.Claims, t.cheapestClaim(place, name))
	}

	switch {
	case len(winners) > maxAtTop:
		answer.Lead = fmt.Sprintf("Each of its %d shapes of request has its own.", len(winners))
	case len(winners) > 0:
		answer.Lead = strings.Join(winners, "; ") + "."
	case !t.hasPower():
		answer.Lead = "Unknown, without the power of the GPUs."
	default:
		answer.Lead = "Unknown, since no valid window has a valid energy per token."
	}
	return answer
}

func joules(p schema.RankedPoint) string {
	f := p.Figures[energy]
	if *f.Grade == schema.GradeEstimated {
		return "≈" + cli.Number(f.Mean) + " J"
	}
	return cli.Number(f.Mean) + " J"
}

// cheapestClaim takes the place of a winner among the ranking's points.
func (t *teller) cheapestClaim(place int, name string) *Claim {
	winner := t.ranking.Points[place]
	sentences := []string{describeService(name, winner), describeSpan(winner)}

	next := "No other load competes with it."
	if other := t.runnerUpOf(place); other != nil {
		percent := percentMore(*other, winner)
		next = fmt.Sprintf("The next is %s, at %s, or %s%% more.", other.Name, joules(*other), cli.Number(&percent))
	}
	sentences = slices.DeleteFunc(append(sentences, next), func(s string) bool { return s == "" })

	window := slices.IndexFunc(t.Windows, func(w *run.MeasuredWindow) bool { return chart.IsOfPoint(w, winner.Point) })
	if window >= 0 {
		sentences = append(sentences, t.reservationsAbout(t.Windows[window])...)
	}

	c := &Claim{Text: strings.Join(sentences, " ")}
	return t.link(c, []chart.Kind{chart.ByEnergy, chart.GPUPower}, chart.Place{Window: window})
}

func (t *teller) reservationsAbout(w *run.MeasuredWindow) (sentences []string) {
	if t.isOverloaded(w) {
		sentences = append(sentences, "But the servers did not keep up with that rate, so it is no load to serve at.")
	}

	const fineShare = 0.95
	share := w.Figures.Value("goodput_requests_per_s") / w.Figures.Value("client_requests_per_s")
	if share < fineShare {
		const fewWereGood = "Only %.0f%% of the requests of %s met the latency targets of goodput."
		sentences = append(sentences, fmt.Sprintf(fewWereGood, 100*share, w.Name))
	}
	if !countsAgree(w) {
		sentences = append(sentences, "All this goes by the client's counts, with which the servers disagree.")
	}
	return sentences
}

// describeService says what users get at a point.
func describeService(name string, p schema.RankedPoint) string {
	var parts []string
	if perS := p.Figures["output_tokens_per_s"].Mean; perS != nil {
		parts = append(parts, "throughput is "+cli.Number(perS)+" output tokens/s")
	}
	if perS := p.Figures["interactivity_tokens_per_s"].Mean; perS != nil {
		parts = append(parts, "each user gets "+cli.Number(perS)+" tokens/s")
	}
	if seconds := p.Figures["client_ttft_p99_s"].Mean; seconds != nil {
		parts = append(parts, "99% of first tokens come within "+cli.Duration(*seconds))
	}

	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("At %s, %s.", name, reason.ListWithAnd(parts))
}

func describeSpan(p schema.RankedPoint) string {
	f := p.Figures[energy]
	low, high := chart.SpanOf(f)
	if !maybe.Known(low+high) || low == high {
		return ""
	}

	span := fmt.Sprintf("between %s and %s J", cli.Number(&low), cli.Number(&high))
	if f.N > 1 {
		return fmt.Sprintf("The mean of its %d repeats lies %s, at 95%% confidence.", f.N, span)
	}
	return "The true energy lies " + span + "."
}

// runnerUpOf takes the place of a winner among the ranking's points. It returns nil if no other of its shape has an energy.
func (t *teller) runnerUpOf(place int) *schema.RankedPoint {
	points := t.ranking.Points
	if place+1 == len(points) {
		return nil
	}

	next := &points[place+1]
	if next.Choice != points[place].Choice || next.Figures[energy].Mean == nil {
		return nil
	}
	return next
}

func percentMore(other, than schema.RankedPoint) float64 {
	return 100 * (*other.Figures[energy].Mean / *than.Figures[energy].Mean - 1)
}

// mayBeAsCheap goes by the intervals and the bounds. A single repeat may have neither, so a very small lead counts as none too.
func mayBeAsCheap(other, winner schema.RankedPoint) bool {
	const leastLeadPercent = 2

	own := winner.Figures[energy]
	others := other.Figures[energy]
	_, ownHigh := chart.SpanOf(own)
	othersLow, _ := chart.SpanOf(others)
	return maybe.Or(othersLow, *others.Mean) <= maybe.Or(ownHigh, *own.Mean) || percentMore(other, winner) < leastLeadPercent
}
