package analysis

import (
	"cmp"
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Throughput has stopped growing when no higher concurrency adds 10%, or, for
// a small step in concurrency, a quarter of what linear growth would.
const (
	plateauGain          = 0.10
	plateauShareOfLinear = 0.25
)

func throughputOf(w *run.MeasuredWindow) float64 { return w.Figures.Value("output_tokens_per_s") }

// plateau finds the lowest concurrency above which throughput stops growing. The windows are in order of concurrency.
func plateau(windows []*run.MeasuredWindow) []schema.Finding {
	var sweep []*run.MeasuredWindow
	for _, w := range windows {
		if w.Concurrency != nil && w.Completed() && throughputOf(w) > 0 {
			sweep = append(sweep, w)
		}
	}

	for _, w := range sweep {
		firstAbove := slices.IndexFunc(sweep, func(other *run.MeasuredWindow) bool { return *other.Concurrency > *w.Concurrency })
		if firstAbove < 0 {
			break
		}
		above := sweep[firstAbove:]
		if slices.ContainsFunc(above, func(higher *run.MeasuredWindow) bool { return grows(w, higher) }) {
			continue
		}

		best := slices.MaxFunc(above, func(a, b *run.MeasuredWindow) int { return cmp.Compare(throughputOf(a), throughputOf(b)) })
		gain := throughputOf(best)/throughputOf(w) - 1
		detail := reason.Plateau.Detailf(
			"output throughput stops growing, at %.0f tokens/s: the most above it is %.0f tokens/s (%+.1f%%), at concurrency %d",
			throughputOf(w), throughputOf(best), 100*gain, *best.Concurrency)
		return []schema.Finding{inWindow(w, reason.Problem{Detail: detail})}
	}
	return nil
}

func grows(lower, higher *run.MeasuredWindow) bool {
	step := float64(*higher.Concurrency)/float64(*lower.Concurrency) - 1
	minGain := min(plateauGain, plateauShareOfLinear*step)
	return throughputOf(higher) >= throughputOf(lower)*(1+minGain)
}
