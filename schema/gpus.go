package schema

// GPURow is one GPU in one scrape of its exporter. What the exporter did not give, or what cannot be true, is null.
type GPURow struct {
	RunID       string `parquet:"run_id,dict"`
	TimestampNS int64  `parquet:"timestamp_ns"`

	// The GPU's node.
	Hostname string `parquet:"hostname,dict"`
	// Its index on that node.
	GPUIndex int64 `parquet:"gpu_index"`
	// Its UUID.
	GPUUUID string `parquet:"gpu_uuid,dict"`
	// The role of the worker that uses it. It is null if none does, or workers of several roles do.
	Role *string `parquet:"role,dict"`
	// The worker that uses it. It is null unless exactly one does.
	Worker *string `parquet:"worker,dict"`
	InWindow

	// Its power, as the exporter sent it. Energy comes from `power.parquet`, not from this.
	PowerW *float64 `parquet:"power_w"`
	// Its utilization, in percent.
	GPUUtilPct *float64 `parquet:"gpu_util_pct"`
	// Its SM clock.
	SMClockMHz *float64 `parquet:"sm_clock_mhz"`
	// Its temperature.
	TemperatureC *float64 `parquet:"temperature_c"`
	// The power cap, a slowdown, heat, the power brake, or the board or reliability limit held its clock down.
	Throttled *bool `parquet:"throttled"`
	// The driver's bit mask of reasons for its clock. The value 1 means only that it was idle.
	ThrottleReasons *int64 `parquet:"throttle_reasons"`
}
