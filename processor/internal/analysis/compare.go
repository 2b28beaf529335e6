package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Compare matches the points of two runs by concurrency.
func Compare(a, b *run.Run) *schema.Comparison {
	comparison := &schema.Comparison{
		A:         a.Summary.RunID,
		B:         b.Summary.RunID,
		Simulated: a.Summary.Simulated || b.Summary.Simulated,
		Points:    []schema.ComparedPoint{},
	}

	inA := byConcurrency(a.Windows)
	inB := byConcurrency(b.Windows)
	maps.DeleteFunc(inB, func(concurrency int64, windows []*run.MeasuredWindow) bool {
		return inA[concurrency] != nil && !maps.Equal(inA[concurrency][0].Labels, windows[0].Labels)
	})

	concurrencies := slices.Concat(slices.Collect(maps.Keys(inA)), slices.Collect(maps.Keys(inB)))
	slices.Sort(concurrencies)
	for _, concurrency := range slices.Compact(concurrencies) {
		comparison.Points = append(comparison.Points, schema.ComparedPoint{
			Concurrency:          concurrency,
			OutputTokensPerS:     change(comparableThroughput, inA[concurrency], inB[concurrency]),
			JoulesPerOutputToken: change(comparableEnergy, inA[concurrency], inB[concurrency]),
		})
	}

	comparison.LeftOut = slices.Concat(leftOut(a, inA), leftOut(b, inB))
	slices.Sort(comparison.LeftOut)
	comparison.LeftOut = slices.Compact(comparison.LeftOut)
	comparison.Warnings = slices.Concat(mixedAttempts("A", inA), mixedAttempts("B", inB))
	return comparison
}

// mixedAttempts warns of each concurrency whose mean is that of attempts with different settings.
func mixedAttempts(side string, groups map[int64][]*run.MeasuredWindow) (warnings []string) {
	for _, concurrency := range slices.Sorted(maps.Keys(groups)) {
		for _, w := range groups[concurrency] {
			for _, problem := range w.Problems {
				if problem.Code == reason.AttemptsDiffer.Code {
					warnings = append(warnings, fmt.Sprintf("%s of %s: %s (%s)", w.Name, side, problem.Message, problem.Code))
				}
			}
		}
	}
	return warnings
}

// byConcurrency gives each concurrency its windows. Where some have neither labels nor a rate, it gives only those.
func byConcurrency(windows []*run.MeasuredWindow) map[int64][]*run.MeasuredWindow {
	groups := map[int64][]*run.MeasuredWindow{}
	for _, w := range windows {
		concurrency := *cmp.Or(w.Concurrency, new(int64(w.NamedConcurrency)))
		if concurrency != 0 && w.WindowID != nil {
			groups[concurrency] = append(groups[concurrency], w)
		}
	}

	isSpecial := func(w *run.MeasuredWindow) bool { return len(w.Labels) > 0 || w.RequestRate != nil }
	for concurrency, group := range groups {
		plain := slices.DeleteFunc(slices.Clone(group), isSpecial)
		if slices.ContainsFunc(plain, (*run.MeasuredWindow).Completed) {
			groups[concurrency] = plain
		}
	}
	return groups
}

// leftOut names the points that are in no group.
func leftOut(r *run.Run, groups map[int64][]*run.MeasuredWindow) (names []string) {
	grouped := map[*run.MeasuredWindow]bool{}
	for _, group := range groups {
		for _, w := range group {
			grouped[w] = true
		}
	}

	for _, w := range r.Windows {
		if w.Completed() && w.PointID != nil && !grouped[w] {
			names = append(names, *w.PointID)
		}
	}
	return names
}

// A picker returns a window's figure, or NaN and the reasons why it has none to compare.
type picker func(*run.MeasuredWindow) (value float64, reasons []string)

// comparableThroughput is the client's figure, so it needs no metrics; but those that there are must be valid.
func comparableThroughput(w *run.MeasuredWindow) (float64, []string) {
	value := w.Figures.Value("client_output_tokens_per_s")

	switch {
	case !w.Completed():
		return maybe.Unknown, []string{reason.WindowIncomplete.Code}
	case !w.MetricsValid && !reason.OnlyAbsence(w.MetricsReasons):
		return maybe.Unknown, w.MetricsReasons
	case !w.Valid:
		return maybe.Unknown, reason.Spoiling(w.Reasons)
	case !maybe.Known(value):
		return maybe.Unknown, w.PowerReasons // they say what is wrong with the result
	case value <= 0:
		return maybe.Unknown, []string{reason.InvalidTokenCounts.Code}
	}
	return unlessInvalid(w.Figures, "client_output_tokens_per_s")
}

// comparableEnergy needs valid power, and all the tokens to be the client's.
func comparableEnergy(w *run.MeasuredWindow) (float64, []string) {
	value := w.Figures.Value("joules_per_output_token")

	switch {
	case !w.PowerValid || !maybe.Known(value):
		return maybe.Unknown, w.PowerReasons
	case value <= 0:
		return maybe.Unknown, []string{reason.PowerZero.Code}
	case slices.Contains(w.Warnings, reason.OtherTraffic.Code):
		return maybe.Unknown, []string{reason.OtherTraffic.Code}
	}
	return unlessInvalid(w.Figures, "joules_per_output_token")
}

func unlessInvalid(figures figure.Set, name string) (float64, []string) {
	if grade, reasons := figures.GradeOf(name); grade == schema.GradeInvalid {
		return maybe.Unknown, reasons
	}
	return figures.Value(name), nil
}

func change(pick picker, a, b []*run.MeasuredWindow) (c schema.Change) {
	c.A, c.AProblem = side(pick, a)
	c.B, c.BProblem = side(pick, b)
	if c.A != nil && c.B != nil {
		c.ChangePercent = new(100 * (*c.B - *c.A) / *c.A)
	}
	return c
}

// side returns either the mean figure of one run's repeats of a concurrency, or why there is none.
func side(pick picker, windows []*run.MeasuredWindow) (figure *float64, problem *string) {
	if len(windows) == 0 {
		return nil, new("missing")
	}
	// One that failed may not know which point it was meant for.
	if completed := slices.DeleteFunc(slices.Clone(windows), isUnfinished); len(completed) > 0 {
		windows = completed
	}

	var values []float64
	var reasons []string // those of the last repeat
	for _, w := range windows {
		if w.PointID == nil || *w.PointID != *windows[0].PointID {
			return nil, new("invalid: it has several labels, rates or shapes")
		}
		var value float64
		value, reasons = pick(w)
		if slices.Contains(w.Warnings, reason.ResultOverwritten.Code) { // both figures need the client's counts
			reasons = []string{reason.ResultOverwritten.Code}
		}
		values = append(values, value)
	}

	switch value := mean(values); {
	case maybe.Known(value):
		return &value, nil
	case reason.OnlyAbsence(reasons):
		return nil, new("not measured")
	}
	return nil, new("invalid: " + strings.Join(reasons, ", "))
}

func isUnfinished(w *run.MeasuredWindow) bool { return !w.Completed() }
