package decide

import (
	"slices"

	"srtscope/schema"
)

// These are the rules of the gate that names no figures. It asks as much of the evidence as the first release did.

func (p *point) isSoundBaseline() bool {
	hasThroughput := p.mean(clientThroughput).isKnown() && len(p.metricsFaults()) == 0
	return hasThroughput || p.mean(energy).isMeasured
}

// lesserThroughput says what the later point has in place of the client's own rate, or is "".
func (p pair) lesserThroughput() string {
	if own := newChange(p, clientThroughput); own.base.isKnown() && !own.other.isKnown() {
		return "only the servers' rate"
	}
	return ""
}

// lesserEnergy says what the later point has in place of energy as sound as the first's, or is "".
func (c *change) lesserEnergy() string {
	if !c.other.isMeasured {
		return "only an estimate"
	}

	// A faulty list of windows clears power_valid, and leaves the energy measured.
	if strict := strictChange(strictEnergy, c.pair.base, c.pair.other, missing); strict.A != nil && strict.B == nil {
		return *strict.BProblem
	}
	return ""
}

// isLostToOldRules is for energy. The first release stored none without power_valid, where this one may measure it.
func (c *change) isLostToOldRules() bool {
	strict, _ := c.pair.base.strictMean(strictEnergy)
	return strict == nil && !c.other.isKnown() && c.pair.other.first().IsOfFirstRelease()
}

func (j *judgement) warnOfEstimate(c *change) {
	const remedy = "to gate it, give --gate " + throughput + "," + energy
	if j.isPastLimit(c) {
		c.isExcusedAsEstimate = true
		j.warnf("%s, which is past the limit, but it is an estimate in %s: %s", c, j.baseName, remedy)
	} else {
		j.warnf("energy is not gated where it is an estimate in %s: %s", j.baseName, remedy)
	}
}

// warnOfLatency tells of the largest change that would fail the gate, if that took latencies.
func (j *judgement) warnOfLatency(changes []*change) {
	var slower []*change
	for _, c := range changes {
		if slices.Contains(latencies, c.figure) && j.isPastLimit(c) && c.verdict() != schema.VerdictWithinNoise {
			slower = append(slower, c)
		}
	}

	if len(slower) > 0 {
		worst := largest(slower)
		j.warnf("%s, but latency is gated only if --gate names it, as %s", worst, shortName(worst.figure))
	}
}
