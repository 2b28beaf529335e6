package processor

import (
	"context"

	"srtscope/processor/internal/analysis/decide"
	"srtscope/schema"
)

// BestQuery asks for the best point, in the terms of the flags of `srt-process best`.
type BestQuery struct {
	SLO []string // limits such as "ttft_p99<1s"
	By  string   // by default schema.ByThroughput

	// The prices are in any one currency. One of 0 is no part of the cost.
	GPUHourPrice float64
	KWhPrice     float64
}

func (q BestQuery) prices() decide.Prices {
	return decide.Prices{GPUHour: q.GPUHourPrice, KWh: q.KWhPrice}
}

// Best ranks the valid points of each shape whose means meet every limit.
func Best(ctx context.Context, configs []Configuration, query BestQuery) (*schema.Ranking, error) {
	checked, err := decide.NewQuery(query.By, query.SLO, query.prices())
	if err != nil {
		return nil, QueryError{err}
	}

	configs, err = settleConfigurations(configs)
	if err != nil {
		return nil, err
	}
	read, err := readConfigurations(ctx, configs, checked.Figures())
	if err != nil {
		return nil, err
	}

	ranking, err := decide.Best(read, checked)
	if err != nil {
		return nil, QueryError{err}
	}
	return ranking, nil
}
