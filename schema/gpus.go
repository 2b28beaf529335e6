package schema

// GPURow is one GPU in one scrape of its exporter. What the exporter did not give, or what cannot be true, is null.
type GPURow struct {
	RunID       string  `parquet:"run_id,dict"`
	TimestampNS int64   `parquet:"timestamp_ns"`
	Hostname    string  `parquet:"hostname,dict"`
	GPUIndex    int64   `parquet:"gpu_index"`
	GPUUUID     string  `parquet:"gpu_uuid,dict"`
	Role        *string `parquet:"role,dict"` // null if no worker uses it, or workers of several roles do
	Worker      *string `parquet:"worker,dict"`
	InWindow

	PowerW       *float64 `parquet:"power_w"`
	GPUUtilPct   *float64 `parquet:"gpu_util_pct"`
	SMClockMHz   *float64 `parquet:"sm_clock_mhz"`
	TemperatureC *float64 `parquet:"temperature_c"`
	// Throttled means that the power cap, a slowdown, heat, the power brake, or the board or reliability limit held its clock down.
	Throttled *bool `parquet:"throttled"`
	// ThrottleReasons is the driver's mask of reasons for its clock, idleness among them.
	ThrottleReasons *int64 `parquet:"throttle_reasons"`
}
