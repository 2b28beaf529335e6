package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Throughput has stopped growing when no higher load adds 10%, or, for
// a small step in load, a quarter of what linear growth would.
const (
	plateauGain          = 0.10
	plateauShareOfLinear = 0.25
)

// plateaus finds, in each sweep, the lowest load above which throughput stops growing.
func plateaus(r *run.Run) (findings []schema.Finding) {
	for _, s := range sweeps(r) {
		if finding, found := s.plateau(); found {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (s *sweep) plateau() (finding schema.Finding, found bool) {
	for _, at := range s.steps {
		firstAbove := slices.IndexFunc(s.steps, func(other step) bool { return other.load > at.load })
		if firstAbove < 0 {
			break
		}
		above := s.steps[firstAbove:]
		if slices.ContainsFunc(above, func(higher step) bool { return grows(at, higher) }) {
			continue
		}

		best := slices.MaxFunc(above, func(a, b step) int { return cmp.Compare(a.throughput, b.throughput) })
		detail := reason.Plateau.Detailf(
			"output throughput stops growing, at %.0f tokens/s: the most above it is %.0f tokens/s (%+.1f%%), at %s",
			at.throughput, best.throughput, 100*(best.throughput/at.throughput-1), s.axis.describe(best.load))

		return schema.Finding{
			Code:        detail.Code,
			WindowID:    at.window.WindowID,
			Concurrency: at.window.Concurrency,
			Message:     fmt.Sprintf("At %s%s, %s.", s.axis.describe(at.load), s.qualifier(), detail.Message),
		}, true
	}
	return finding, false
}

func grows(lower, higher step) bool {
	minGain := min(plateauGain, plateauShareOfLinear*(higher.load/lower.load-1))
	return higher.throughput >= lower.throughput*(1+minGain)
}

// mean returns the mean of the known values, or NaN.
func mean(values []float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !maybe.Known(v) })
	var sum float64
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
