package decide

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Query asks for the best point.
type Query struct {
	by     string
	limits []limit
	prices Prices
}

// NewQuery takes limits as a user typed them, each perhaps a list with commas. by may be "", for throughput.
func NewQuery(by string, typedLimits []string, prices Prices) (*Query, error) {
	q := &Query{by: cmp.Or(by, schema.ByThroughput), prices: prices}
	if !slices.Contains([]string{schema.ByThroughput, schema.ByEnergy, schema.ByCost}, q.by) {
		return nil, fmt.Errorf("--by %s: expected throughput, energy or cost", by)
	}

	if err := checkPrice("--gpu-hour", prices.GPUHour); err != nil {
		return nil, err
	}
	if err := checkPrice("--kwh", prices.KWh); err != nil {
		return nil, err
	}

	for _, list := range typedLimits {
		limits, err := parseLimits(list)
		if err != nil {
			return nil, fmt.Errorf("--slo %s: %w", list, err)
		}
		q.limits = append(q.limits, limits...)
	}

	if flag := q.flagThatNeedsCost(); flag != "" && !prices.given() {
		return nil, fmt.Errorf("%s needs a price above 0: give --gpu-hour, --kwh or both", flag)
	}
	return q, nil
}

func checkPrice(flag string, price float64) error {
	if price < 0 || !maybe.Known(price) {
		return fmt.Errorf("%s %g: a price is a number that is not negative, such as 2.5", flag, price)
	}
	return nil
}

// flagThatNeedsCost returns "" if the cost is at most shown.
func (q *Query) flagThatNeedsCost() string {
	if q.by == schema.ByCost {
		return "--by cost"
	}
	for _, l := range q.limits {
		if l.figure == cost {
			return "--slo " + l.text
		}
	}
	return ""
}

// Figures returns those that Best gives of each point.
func (q *Query) Figures() []string {
	names := slices.Concat([]string{throughput, throughputPerGPU, interactivity}, latencies, []string{energy, watts, gpus})
	if q.prices.given() {
		names = append(names, cost)
	}
	for _, l := range q.limits {
		names = append(names, l.figure)
	}
	return distinct.Of(names)
}

// meanAt also takes the cost, which is not in the table of figures.
func (q *Query) meanAt(p *point, name string) mean {
	if name == cost {
		return p.meanBy(q.prices.readCost)
	}
	return p.mean(name)
}

// rankedBy takes the figure that stands for throughput.
func (q *Query) rankedBy(throughputFigure string) string {
	switch q.by {
	case schema.ByEnergy:
		return energy
	case schema.ByCost:
		return cost
	}
	return throughputFigure
}
