package decide

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// repeat is one window's value of a figure.
type repeat struct {
	window *run.MeasuredWindow
	value  float64
}

// scatterOf takes two repeats or more. The one that stands out is the end that lies further from their median.
func (p *point) scatterOf(repeats []repeat) *schema.Scatter {
	slices.SortStableFunc(repeats, func(a, b repeat) int { return cmp.Compare(a.value, b.value) })
	count := len(repeats)
	lowest, highest := repeats[0], repeats[count-1]
	median := (repeats[(count-1)/2].value + repeats[count/2].value) / 2

	scatter := &schema.Scatter{
		Lowest:  schema.Repeat{Value: lowest.value, Run: p.sourceOf(lowest.window)},
		Highest: schema.Repeat{Value: highest.value, Run: p.sourceOf(highest.window)},
	}
	switch below, above := median-lowest.value, highest.value-median; {
	case count == 2: // either may be the odd one
	case above > below:
		scatter.StandsOut = scatter.Highest.Run
	case below > above:
		scatter.StandsOut = scatter.Lowest.Run
	}
	return scatter
}

// sourceOf names a window's run, and also the window if that run has several repeats of the point.
func (p *point) sourceOf(w *run.MeasuredWindow) string {
	isOfSameRun := func(other *run.MeasuredWindow) bool { return other != w && p.dirs[other] == p.dirs[w] }
	if slices.ContainsFunc(p.windows, isOfSameRun) {
		return w.Name + " of " + p.dirs[w]
	}
	return p.dirs[w]
}

// scatteredFigure is one whose repeats disagree too much to tell its mean.
type scatteredFigure struct {
	point  *point
	figure string
	mean   mean
}

type scatteredFigures []scatteredFigure

// add passes over a figure whose repeats agree.
func (s *scatteredFigures) add(p *point, figure string, m mean) {
	if m.scatter != nil {
		*s = append(*s, scatteredFigure{point: p, figure: figure, mean: m})
	}
}

func scatterOfContests(contests []*contest) (scattered scatteredFigures) {
	for _, c := range contests {
		for _, figure := range c.deciding() {
			for _, candidate := range c.candidates {
				scattered.add(candidate.point, figure, candidate.means[figure])
			}
		}
	}
	return scattered
}

func scatterOfChanges(changes []*change) (scattered scatteredFigures) {
	for _, c := range changes {
		if c.pair.base.isValid() && c.pair.other.isValid() {
			scattered.add(c.pair.base, c.figure, c.base)
			scattered.add(c.pair.other, c.figure, c.other)
		}
	}
	return scattered
}

// notes tell of the few points with the widest intervals, and count the others.
func (s scatteredFigures) notes() []string {
	const maxTold = 3

	widest := s.widestOfEachPoint()
	if len(widest) == 0 {
		return nil
	}

	sentences := []string{"Where ± is over 100%, the repeats disagree too much to tell the figure: run more of them."}
	for _, f := range widest[:min(len(widest), maxTold)] {
		sentences = append(sentences, f.sentence())
	}
	if more := len(widest) - maxTold; more > 0 {
		sentences = append(sentences, fmt.Sprintf("They also disagree at %s, which --json has.", reason.HowMany(more, "other point")))
	}
	return sentences
}

// widestOfEachPoint starts from the widest of all.
func (s scatteredFigures) widestOfEachPoint() (widest []scatteredFigure) {
	fromWidest := func(a, b scatteredFigure) int {
		return cmp.Compare(b.mean.relativeInterval(), a.mean.relativeInterval())
	}

	isTaken := map[*point]bool{}
	for _, f := range slices.SortedStableFunc(slices.Values(s), fromWidest) {
		if !isTaken[f.point] {
			widest = append(widest, f)
		}
		isTaken[f.point] = true
	}
	return widest
}

func (f scatteredFigure) sentence() string {
	scatter := f.mean.scatter
	subject := fmt.Sprintf("In %s at %s, %s ranges", f.point.config, f.point.name(), titleOf(f.figure))
	lowest := quantity(scatter.Lowest.Value, f.figure)
	highest := quantity(scatter.Highest.Value, f.figure)

	if scatter.StandsOut == "" {
		return fmt.Sprintf("%s from %s (%s) to %s (%s).", subject, lowest, scatter.Lowest.Run, highest, scatter.Highest.Run)
	}
	return fmt.Sprintf("%s from %s to %s, and %s stands out.", subject, lowest, highest, scatter.StandsOut)
}
