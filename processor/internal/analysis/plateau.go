package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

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

// It still grows if the highest load adds 10% too or, for a small step, half of what linear growth would and at least 5%.
const (
	scalingShareOfLinear = 0.5
	leastScalingGain     = 0.05
)

// sweepFindings says of each sweep whether it has found where throughput stops growing.
func sweepFindings(r *run.Run, windows []*examinedWindow) (findings []schema.Finding) {
	examined := map[*run.MeasuredWindow]*examinedWindow{}
	for _, w := range windows {
		examined[w.MeasuredWindow] = w
	}

	for _, s := range sweeps(r) {
		finding, found := s.plateau()
		if !found {
			finding, found = s.stillScaling(examined)
		}
		if found {
			findings = append(findings, finding)
		}
	}
	return findings
}

// plateau finds the lowest load above which throughput stops growing.
func (s *sweep) plateau() (finding schema.Finding, found bool) {
	for _, at := range s.steps {
		firstAbove := sort.Search(len(s.steps), func(i int) bool { return s.steps[i].load > at.load })
		if firstAbove == len(s.steps) {
			break
		}
		above := s.steps[firstAbove:]
		if slices.ContainsFunc(above, func(higher step) bool { return grows(at, higher) }) {
			continue
		}

		best := slices.MaxFunc(above, func(a, b step) int { return cmp.Compare(a.throughput, b.throughput) })
		detail := reason.Plateau.Detailf(
			"output throughput stops growing, at %.0f tokens/s: the most above it is %.0f tokens/s (%+.1f%%), at %s%s",
			at.throughput, best.throughput, 100*(best.throughput/at.throughput-1), s.axis.describe(best.load), s.caveat(above...))
		return s.finding(at, detail), true
	}
	return finding, false
}

func (s *sweep) stillScaling(examined map[*run.MeasuredWindow]*examinedWindow) (finding schema.Finding, found bool) {
	top := s.steps[len(s.steps)-1]
	firstAtTop := slices.IndexFunc(s.steps, func(other step) bool { return other.load == top.load })
	if firstAtTop == 0 {
		return finding, false
	}
	before := s.steps[firstAtTop-1]

	gain := top.throughput/before.throughput - 1
	minGain := min(plateauGain, max(leastScalingGain, scalingShareOfLinear*(top.load/before.load-1)))
	if gain < minGain || top.worst <= before.best {
		return finding, false
	}

	const minHeldUp = leadOverQueues + 1 // an idle or slow worker has that lead without any queue
	advice := "try a higher load"
	if w := examined[top.window]; w.has(reason.RateNotSustained) || (w.cause != nil && w.cause.heldUp >= minHeldUp) {
		advice = "requests are already held up, though, so try a load between the two, or lift the limit before you go higher"
	}
	detail := reason.StillScaling.Detailf(
		"output throughput is still growing: %.0f tokens/s is %.0f%% more than at %s, so the sweep has not found the plateau; %s%s",
		top.throughput, 100*gain, s.axis.describe(before.load), advice, s.caveat(before))
	return s.finding(top, detail), true
}

// caveat takes the steps on whose low throughput a finding rests. It is "" unless others' traffic may be the cause of that.
func (s *sweep) caveat(steps ...step) string {
	for _, st := range steps {
		if st.hadOtherTraffic {
			return "; but someone else's traffic at " + s.axis.describe(st.load) + " may be the cause"
		}
	}
	return ""
}

func (s *sweep) finding(at step, detail schema.Detail) schema.Finding {
	return schema.Finding{
		Code:        detail.Code,
		WindowID:    at.window.WindowID,
		Concurrency: at.window.Concurrency,
		Message:     fmt.Sprintf("At %s%s, %s.", s.axis.describe(at.load), s.qualifier(), detail.Message),
	}
}

func grows(lower, higher step) bool {
	minGain := min(plateauGain, plateauShareOfLinear*(higher.load/lower.load-1))
	return higher.throughput >= lower.throughput*(1+minGain)
}
