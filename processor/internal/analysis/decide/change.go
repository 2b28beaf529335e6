package decide

import (
	"fmt"
	"math"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/analysis/student"
	"srtscope/schema"
)

// change is one figure of a pair.
type change struct {
	pair        pair
	figure      string
	base, other mean

	// These are set by a Gate.
	isGated             bool
	failsGate           bool
	isExcusedByNoise    bool
	isExcusedAsEstimate bool
}

func newChange(p pair, figure string) *change {
	return &change{pair: p, figure: figure, base: p.base.mean(figure), other: p.other.mean(figure)}
}

// isAbsent means that neither side has the figure in any form.
func (c *change) isAbsent() bool {
	return c.base.problem() == notMeasured && c.other.problem() == notMeasured
}

// percent is infinite for a change from 0, and NaN without both means.
func (c *change) percent() float64 {
	if c.other.Mean == c.base.Mean {
		return 0
	}
	return 100 * (c.other.Mean - c.base.Mean) / math.Abs(c.base.Mean)
}

// worsePercent is negative for a change for the better.
func (c *change) worsePercent() float64 { return -c.percent() * float64(figureNamed(c.figure).Better) }

func (c *change) pValue() float64 { return student.Welch(c.base.Sample, c.other.Sample) }

func (c *change) verdict() string {
	switch p := c.pValue(); {
	case !c.base.isKnown() || !c.other.isKnown():
		return schema.VerdictInvalid
	case !maybe.Known(p) && c.base.boundsOverlap(c.other):
		return schema.VerdictWithinNoise
	case !maybe.Known(p):
		return schema.VerdictUntested
	case p >= student.Significance:
		return schema.VerdictWithinNoise
	case c.worsePercent() > 0:
		return schema.VerdictWorse
	}
	return schema.VerdictBetter
}

// String gives a clause such as "at c=8, TTFT p99 changed by +12.0% in new".
func (c *change) String() string {
	amount := fmt.Sprintf("changed by %+.1f%%", c.percent())
	if !maybe.Known(c.percent()) {
		amount = "rose from 0 to " + quantity(c.other.Mean, c.figure)
	}
	return fmt.Sprintf("at %s, %s %s in %s", c.pair.name(), titleOf(c.figure), amount, c.pair.other.config)
}

func (c *change) describe() schema.FigureChange {
	return schema.FigureChange{
		Point:         c.pair.describe(),
		Figure:        c.figure,
		Base:          c.base.describe(),
		Other:         c.other.describe(),
		ChangePercent: maybe.Ptr(c.percent()),
		PValue:        maybe.Ptr(c.pValue()),
		Verdict:       c.verdict(),
		FailsGate:     c.failsGate,
	}
}
