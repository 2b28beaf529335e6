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
		winners = append(winners, fmt.Sprintf("%s, at %s per output token", name, joules(p)))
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

// cheapestClaim takes the place of a winner among the ranking's points, where the runner-up follows it.
func (t *teller) cheapestClaim(place int, name string) *Claim {
	winner := t.ranking.Points[place]
	sentences := []string{describeService(name, winner), describeSpan(winner)}

	next := "No other load competes with it."
	if place+1 < len(t.ranking.Points) {
		if other := t.ranking.Points[place+1]; other.Choice == winner.Choice && other.Figures[energy].Mean != nil {
			next = describeRunnerUp(winner, other)
		}
	}
	sentences = slices.DeleteFunc(append(sentences, next), func(s string) bool { return s == "" })

	window := slices.IndexFunc(t.Windows, func(w *run.MeasuredWindow) bool { return chart.IsOfPoint(w, winner.Point) })
	if window >= 0 {
		sentences = append(sentences, reservationsAbout(t.Windows[window])...)
	}

	c := &Claim{Text: strings.Join(sentences, " ")}
	return t.link(c, []chart.Kind{chart.ByEnergy, chart.GPUPower}, chart.Place{Window: window})
}

func reservationsAbout(w *run.MeasuredWindow) (sentences []string) {
	const fineShare = 0.95
	if share := w.Figures.Value("goodput_requests_per_s") / w.Figures.Value("client_requests_per_s"); share < fineShare {
		sentences = append(sentences, fmt.Sprintf("But only %.0f%% of the requests of %s met the latency targets of goodput.", 100*share, w.Name))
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

func describeRunnerUp(winner, other schema.RankedPoint) string {
	own, others := winner.Figures[energy], other.Figures[energy]
	text := fmt.Sprintf("The next is %s, at %s, or %s%% more", other.Name, joules(other), cli.Number(new(100*(*others.Mean / *own.Mean - 1))))

	_, ownHigh := chart.SpanOf(own)
	othersLow, _ := chart.SpanOf(others)
	if maybe.Or(othersLow, *others.Mean) <= maybe.Or(ownHigh, *own.Mean) {
		return text + ", which may in truth be as cheap."
	}
	return text + "."
}
