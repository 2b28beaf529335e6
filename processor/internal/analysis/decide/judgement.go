package decide

import (
	"fmt"
	"slices"

	"srtscope/schema"
)

// judgement is the gate's on one later configuration.
type judgement struct {
	*Gate
	*matching
	// inBase has the gated figures that are valid at some point of the first configuration.
	inBase map[string]bool

	failures []string
	warnings []string
}

func (g *Gate) judge(m *matching, changes []*change) *judgement {
	j := &judgement{Gate: g, matching: m, inBase: map[string]bool{}}
	for _, p := range m.base {
		if p.isBaseline() {
			j.checkPoint(p)
		}
		for _, name := range g.figures() {
			j.inBase[name] = j.inBase[name] || p.mean(name).isKnown()
		}
	}

	for _, c := range changes {
		if j.inBase[c.figure] && c.pair.isValid() {
			j.checkChange(c)
		}
	}

	j.checkBaseline()
	if len(j.failures) == 0 && !slices.ContainsFunc(changes, func(c *change) bool { return c.isGated }) {
		j.failf("no gated figure of %s could be compared with one of %s", j.otherName, j.baseName)
	}
	if g.isDefault() {
		j.warnOfLatency(changes)
	}
	return j
}

func (j *judgement) failf(format string, args ...any) {
	j.failures = append(j.failures, fmt.Sprintf(format, args...))
}

func (j *judgement) warnf(format string, args ...any) {
	j.warnings = append(j.warnings, fmt.Sprintf(format, args...))
}

// checkPoint takes one of the first configuration.
func (j *judgement) checkPoint(base *point) {
	switch other := j.match[base]; {
	case other == nil:
		j.failf("%s", j.whyUnmatched(base, j.otherName))
	case !other.isValid():
		j.failf("%s", pair{base, other}.whyInvalid())
	case len(base.metricsFaults()) == 0 && len(other.metricsFaults()) > 0:
		j.failf("at %s, the metrics of %s are %s", base.name(), j.otherName, invalidBy(other.metricsFaults()))
	case base.hasValidMetrics() && !other.hasValidMetrics():
		j.warnf("unlike %s, %s has no capture, so a restart or other traffic would go unseen", j.baseName, j.otherName)
	}
}

func (j *judgement) checkChange(c *change) {
	switch {
	case !c.base.isKnown():
		j.warnf("at %s, %s is not gated, since in %s it is %s", c.pair.name(), titleOf(c.figure), j.baseName, c.base.problem())
	case j.isDefault() && c.figure == energy && !c.base.isMeasured:
		j.warnOfEstimate(c)
	case j.isDefault() && c.figure == energy && c.isLostToOldRules():
		j.warnf("at %s, energy is not gated, since neither side has power_valid", c.pair.name())
	default:
		j.holdToLimit(c)
	}
}

func (j *judgement) holdToLimit(c *change) {
	c.isGated = true

	switch loss := j.lossIn(c); {
	case loss != "":
		c.failsGate = true
		j.failf("at %s, %s is valid in %s, and in %s %s", c.pair.name(), titleOf(c.figure), j.baseName, j.otherName, loss)
	case j.isPastLimit(c) && c.verdict() == schema.VerdictWithinNoise:
		c.isExcusedByNoise = true
		j.warnf("%s, which is past the limit, but noise may explain it: run more repeats", c)
	case j.isPastLimit(c):
		c.failsGate = true
		j.failf("%s", c)
	}
}

// lossIn says what the later configuration has in place of a figure that will do, or is "".
func (j *judgement) lossIn(c *change) string {
	switch {
	case !c.other.isKnown():
		return c.other.problem()
	case !j.isDefault():
		return ""
	case c.figure == throughput:
		return c.pair.lesserThroughput()
	}
	return c.lesserEnergy()
}

// checkBaseline fails a gate that the first configuration gives nothing to compare with.
func (j *judgement) checkBaseline() {
	if !slices.ContainsFunc(j.base, (*point).isValid) {
		j.failf("%s has no valid point, so nothing could be compared", j.baseName)
		return
	}

	for _, name := range j.named {
		if !j.inBase[name] {
			j.failf("no point of %s has a valid %s, so the gate has nothing to compare", j.baseName, shortName(name))
		}
	}

	if j.isDefault() && !slices.ContainsFunc(j.base, (*point).isSoundBaseline) {
		j.failf("no point of %s has measured energy, or the client's throughput without a fault in the metrics, "+
			"so nothing sound could be compared: measure it again, or name figures with --gate", j.baseName)
	}
}
