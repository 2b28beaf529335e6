package run

import (
	"iter"

	"srtscope/schema"
)

// Request is as much of a row of requests.parquet as a chart needs.
type Request struct {
	WindowID *string `parquet:"window_id"`
	Index    int64   `parquet:"index"`
	StartNS  *int64  `parquet:"start_ns"`

	TTFTS *float64 `parquet:"ttft_s"`
	TPOTS *float64 `parquet:"tpot_s"`
	E2ES  *float64 `parquet:"e2e_s"`

	OK    bool    `parquet:"ok"`
	Error *string `parquet:"error"`

	Running *float64 `parquet:"running"`
	Waiting *float64 `parquet:"waiting"`
	KVUsage *float64 `parquet:"kv_usage"`
}

// Requests yields the rows of requests.parquet. Those of one window are neighbours, in the client's order.
func (r *Run) Requests() iter.Seq2[Request, error] {
	return rows[Request](r, schema.RequestsTable)
}
