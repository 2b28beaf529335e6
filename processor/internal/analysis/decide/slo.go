package decide

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/figure"
)

// The units that a limit may spell in several ways.
const (
	seconds = "s"
	share   = "share"
)

// limit is one that a point's mean must meet, such as ttft_p99<1s.
type limit struct {
	text      string
	figure    string
	isUpper   bool
	inclusive bool
	bound     float64
}

var (
	limitParts = regexp.MustCompile(`^([^<>=]+)([<>]=?)([^<>=]+)$`)
	// amountParts cuts a number from its unit.
	amountParts   = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(.*)$`)
	commaInNumber = regexp.MustCompile(`\d,\d`)
)

// parseLimits takes one, or several with commas between them.
func parseLimits(list string) (limits []limit, err error) {
	if commaInNumber.MatchString(list) {
		return nil, errors.New("a comma stands between limits: write a number without one, as in 1.5 or 1500")
	}

	for typed := range strings.SplitSeq(list, ",") {
		l, err := parseLimit(typed)
		if err != nil {
			return nil, err
		}
		limits = append(limits, l)
	}
	return limits, nil
}

func parseLimit(typed string) (l limit, err error) {
	l.text = strings.Join(strings.Fields(typed), "")
	parts := limitParts.FindStringSubmatch(l.text)
	if parts == nil {
		return l, errors.New("expected a figure, one of < <= > >= and a value, " +
			"in quotes so that the shell leaves it alone, as in 'ttft_p99<1s'")
	}
	name, relation, amount := parts[1], parts[2], parts[3]

	f, err := findFigure(name, cost)
	if err != nil {
		return l, err
	}
	l.figure = f.Name
	l.isUpper = strings.HasPrefix(relation, "<")
	l.inclusive = strings.HasSuffix(relation, "=")

	l.bound, err = parseAmount(amount, f, name == f.Name)
	return l, err
}

// parseAmount returns a value in the figure's unit. A time may go without one only after a name that ends in it.
func parseAmount(amount string, f *figure.Figure, nameHasUnit bool) (float64, error) {
	parts := amountParts.FindStringSubmatch(amount)
	if parts == nil {
		return 0, fmt.Errorf("expected a number of 0 or more, and found %q", amount)
	}
	digits, unit := parts[1], parts[2]
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is too large", digits)
	}

	switch {
	case f.Unit == seconds && unit == "" && !nameHasUnit:
		return 0, fmt.Errorf("a time needs its unit, as in %[1]ss or %[1]sms", digits)
	case f.Unit == seconds && unit != "" && unit != seconds:
		return parseTime(amount)
	case f.Unit == share && unit == "%":
		return number / 100, nil
	case f.Unit == share && unit == "" && number > 1:
		return 0, fmt.Errorf("a share runs from 0 to 1: for a percentage, give its unit, as in %s%%", digits)
	case unit == "" || unit == f.Unit || strings.HasPrefix(f.Unit, unit+"/"):
		return number, nil
	case f.Unit == "":
		return 0, fmt.Errorf("%s has no unit: give the number alone", f.Name)
	}
	return 0, fmt.Errorf("the unit of %s is %s, and not %q: give the number alone", f.Name, f.Unit, unit)
}

func parseTime(amount string) (float64, error) {
	duration, err := time.ParseDuration(amount)
	if err != nil {
		return 0, fmt.Errorf("expected a time such as 200ms or 1.5s, and found %q", amount)
	}
	return duration.Seconds(), nil
}

// rounding is the share by which a mean may differ from a limit and still equal it, since milliseconds become seconds inexactly.
const rounding = 1e-12

// isMetBy is false for a point that lacks the figure.
func (l limit) isMetBy(m mean) bool {
	if math.Abs(m.Mean-l.bound) <= rounding*l.bound {
		return l.inclusive
	}
	if l.isUpper {
		return m.Mean < l.bound
	}
	return m.Mean > l.bound
}

// liesWithin reports whether the true mean may be on either side of the limit.
func (l limit) liesWithin(m mean) bool {
	least, most := m.span()
	return least < most && m.spans(l.bound)
}

// missedBy says how far a mean that misses the limit is from it: 2 for twice or half as much. It is infinite if the point lacks the figure.
func (l limit) missedBy(m mean) float64 {
	if !m.isKnown() {
		return math.Inf(1)
	}
	factor := max(m.Mean, l.bound) / min(m.Mean, l.bound)
	// Against 0 there is no factor. Then the smaller difference is the nearer, and any that has a factor is nearer still.
	const withoutFactor = 1e9
	return maybe.Or(factor, withoutFactor+math.Abs(m.Mean-l.bound))
}
