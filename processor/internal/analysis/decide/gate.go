package decide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Gate says how much worse than the first a later configuration may be.
type Gate struct {
	limitPercent float64
	// named are the figures that the user chose. Without any, it is the default gate: throughput, and measured energy.
	named []string
}

// NewGate takes the names of figures as a user typed them.
func NewGate(limitPercent float64, typed []string) (*Gate, error) {
	if !(limitPercent >= 0) {
		return nil, errors.New("--max-regression: expected a percentage such as 5")
	}

	g := &Gate{limitPercent: limitPercent}
	for _, name := range typed {
		f, err := findFigure(strings.TrimSpace(name))
		if err != nil {
			return nil, fmt.Errorf("--gate: %w", err)
		}
		if f.Better == 0 {
			return nil, fmt.Errorf("--gate: %s is neither better nor worse when it rises: name a figure that is, from docs/figures.md", name)
		}
		g.named = append(g.named, f.Name)
	}
	g.named = distinct.Of(g.named)
	return g, nil
}

// names takes a nil Gate.
func (g *Gate) names(figure string) bool { return g != nil && slices.Contains(g.named, figure) }

func (g *Gate) isDefault() bool { return len(g.named) == 0 }

func (g *Gate) figures() []string {
	if g.isDefault() {
		return []string{throughput, energy}
	}
	return g.named
}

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
			j.inBase[name] = j.inBase[name] || p.mean(readerOf(name)).isKnown()
		}
	}

	for _, c := range changes {
		if j.inBase[c.figure] && c.pair.isValid() {
			j.checkChange(c)
		}
	}

	j.checkBaseline()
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

// isBaseline is false for a point that is not valid or that served nothing, since no other need match that.
func (p *point) isBaseline() bool {
	return p.isValid() && p.mean(readerOf(throughput)).grade != schema.GradeInvalid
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
		j.warnf("%s has the servers' metrics and %s has no capture, so a restart or other traffic would go unseen there", j.baseName, j.otherName)
	}
}

func (p *point) hasValidMetrics() bool {
	return slices.ContainsFunc(p.valid, func(w *run.MeasuredWindow) bool { return w.MetricsValid })
}

// metricsFaults returns none if the metrics of any valid repeat are valid, or were not captured.
func (p *point) metricsFaults() (codes []string) {
	for _, w := range p.valid {
		if !hasFaultyMetrics(w) {
			return nil
		}
		codes = append(codes, w.MetricsReasons...)
	}
	return distinct.Of(codes)
}

func (g *Gate) isPastLimit(c *change) bool {
	const rounding = 1e-9 // exactly the limit passes
	return c.worsePercent() > g.limitPercent+rounding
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

// isLostToOldRules is for energy. The first release stored none without power_valid, where this one may measure it.
func (c *change) isLostToOldRules() bool {
	strict, _ := c.pair.base.strictMean(strictEnergy)
	return strict == nil && !c.other.isKnown() && c.pair.other.first().IsOfFirstRelease()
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
// The default gate asks as much of it as the first release did.
func (j *judgement) lossIn(c *change) string {
	switch {
	case !c.other.isKnown():
		return c.other.problem()
	case !j.isDefault():
		return ""
	case c.figure == throughput:
		if own := newChange(c.pair, clientThroughput); own.base.isKnown() && !own.other.isKnown() {
			return "only the servers' rate"
		}
		return ""
	case !c.other.isMeasured:
		return "only an estimate"
	}

	// A faulty list of windows clears power_valid, and leaves the energy measured.
	if strict := strictChange(strictEnergy, c.pair.base, c.pair.other, missing); strict.A != nil && strict.B == nil {
		return *strict.BProblem
	}
	return ""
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

func (p *point) isSoundBaseline() bool {
	hasThroughput := p.mean(readerOf(clientThroughput)).isKnown() && len(p.metricsFaults()) == 0
	return hasThroughput || p.mean(readerOf(energy)).isMeasured
}
