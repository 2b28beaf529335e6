package run

import (
	"iter"

	"srtscope/schema"
)

// GPUState is as much of a row of gpus.parquet as a chart needs.
type GPUState struct {
	TimestampNS int64   `parquet:"timestamp_ns"`
	Hostname    string  `parquet:"hostname"`
	GPUIndex    int64   `parquet:"gpu_index"`
	Worker      *string `parquet:"worker"`

	PowerW       *float64 `parquet:"power_w"`
	UtilPct      *float64 `parquet:"gpu_util_pct"`
	SMClockMHz   *float64 `parquet:"sm_clock_mhz"`
	TemperatureC *float64 `parquet:"temperature_c"`
	Throttled    *bool    `parquet:"throttled"`
}

// GPUStates yields the rows of gpus.parquet. Those of one GPU are in order of time.
func (r *Run) GPUStates() iter.Seq2[GPUState, error] {
	return rows[GPUState](r, schema.GPUsTable)
}
