package schema

// SignalRow is one successful scrape of a server, in terms that are the same for every engine.
type SignalRow struct {
	RunID       string `parquet:"run_id,dict"`
	TimestampNS int64  `parquet:"timestamp_ns"`
	Role        string `parquet:"role,dict"`
	Worker      string `parquet:"worker,dict"`
	Rank        *int64 `parquet:"rank"`
	InWindow
	// The time since the server's previous scrape.
	IntervalS *float64 `parquet:"interval_s"`

	// The requests that are running.
	Running *float64 `parquet:"running"`
	// The requests that are waiting.
	Waiting *float64 `parquet:"waiting"`
	// The use of the KV cache, from 0 to 1, as the mean over the server's engines.
	KVUsage *float64 `parquet:"kv_usage"`
	// The same, for the engine whose cache is fullest.
	KVUsageMax *float64 `parquet:"kv_usage_max"`
	// The requests in SGLang's four queues for disaggregation. They are not in `waiting`.
	TransferWaiting *float64 `parquet:"transfer_waiting"`
	// The requests in a Dynamo frontend's router queue. They are in `waiting` too.
	RouterQueue *float64 `parquet:"router_queue"`

	// The prompt tokens since the previous scrape.
	PromptTokens *float64 `parquet:"prompt_tokens"`
	// Those that were found in the prefix cache.
	CachedTokens *float64 `parquet:"cached_tokens"`
	// The output tokens since the previous scrape.
	OutputTokens *float64 `parquet:"output_tokens"`
	// The requests that ended since the previous scrape, without those that failed.
	Requests *float64 `parquet:"requests"`
	// The requests that were preempted since the previous scrape.
	Preemptions *float64 `parquet:"preemptions"`

	// The server restarted since the previous scrape.
	Restarted *bool `parquet:"restarted"`
	// Add up the tokens and requests of only these rows to get the deployment's, since a request may pass through several servers.
	InTotal bool `parquet:"in_total"`
}

// WorkerRow is one worker or frontend over one window.
type WorkerRow struct {
	RunID string `parquet:"run_id,dict"`
	InWindow
	Role   string `parquet:"role,dict"`
	Worker string `parquet:"worker,dict"`

	Coverage float64  `parquet:"coverage"`
	MaxGapS  *float64 `parquet:"max_gap_s"`
	Restarts *int64   `parquet:"restarts"`

	Requests         *float64 `parquet:"requests"`
	PromptTokens     *float64 `parquet:"prompt_tokens"`
	CachedTokens     *float64 `parquet:"cached_tokens"`
	OutputTokens     *float64 `parquet:"output_tokens"`
	OutputTokensPerS *float64 `parquet:"output_tokens_per_s"`
	LoadShare        *float64 `parquet:"load_share"`
	CacheHitRate     *float64 `parquet:"cache_hit_rate"`
	Preemptions      *float64 `parquet:"preemptions"`

	Running         *float64 `parquet:"running"`
	Waiting         *float64 `parquet:"waiting"`
	TransferWaiting *float64 `parquet:"transfer_waiting"`
	KVUsage         *float64 `parquet:"kv_usage"`
	KVUsageMax      *float64 `parquet:"kv_usage_max"`

	FrontendFigures
	Latencies

	GPUs                *int64   `parquet:"gpus"`
	GPUEnergyJ          *float64 `parquet:"gpu_energy_j"`
	AvgPowerW           *float64 `parquet:"avg_power_w"`
	EstimatedGPUEnergyJ *float64 `parquet:"estimated_gpu_energy_j"`
	GPUHealth
}

// Latencies are quantiles from the increase of the servers' histograms. Each is
// known only to lie in its bucket, from low to high; the figure is interpolated.
type Latencies struct {
	TTFTP50S     *float64 `json:"ttft_p50_s" parquet:"ttft_p50_s"`
	TTFTP50LowS  *float64 `json:"ttft_p50_low_s" parquet:"ttft_p50_low_s"`
	TTFTP50HighS *float64 `json:"ttft_p50_high_s" parquet:"ttft_p50_high_s"`
	TTFTP90S     *float64 `json:"ttft_p90_s" parquet:"ttft_p90_s"`
	TTFTP90LowS  *float64 `json:"ttft_p90_low_s" parquet:"ttft_p90_low_s"`
	TTFTP90HighS *float64 `json:"ttft_p90_high_s" parquet:"ttft_p90_high_s"`
	TTFTP99S     *float64 `json:"ttft_p99_s" parquet:"ttft_p99_s"`
	TTFTP99LowS  *float64 `json:"ttft_p99_low_s" parquet:"ttft_p99_low_s"`
	TTFTP99HighS *float64 `json:"ttft_p99_high_s" parquet:"ttft_p99_high_s"`
	ITLP50S      *float64 `json:"itl_p50_s" parquet:"itl_p50_s"`
	ITLP50LowS   *float64 `json:"itl_p50_low_s" parquet:"itl_p50_low_s"`
	ITLP50HighS  *float64 `json:"itl_p50_high_s" parquet:"itl_p50_high_s"`
	ITLP90S      *float64 `json:"itl_p90_s" parquet:"itl_p90_s"`
	ITLP90LowS   *float64 `json:"itl_p90_low_s" parquet:"itl_p90_low_s"`
	ITLP90HighS  *float64 `json:"itl_p90_high_s" parquet:"itl_p90_high_s"`
	ITLP99S      *float64 `json:"itl_p99_s" parquet:"itl_p99_s"`
	ITLP99LowS   *float64 `json:"itl_p99_low_s" parquet:"itl_p99_low_s"`
	ITLP99HighS  *float64 `json:"itl_p99_high_s" parquet:"itl_p99_high_s"`
	E2EP50S      *float64 `json:"e2e_p50_s" parquet:"e2e_p50_s"`
	E2EP50LowS   *float64 `json:"e2e_p50_low_s" parquet:"e2e_p50_low_s"`
	E2EP50HighS  *float64 `json:"e2e_p50_high_s" parquet:"e2e_p50_high_s"`
	E2EP90S      *float64 `json:"e2e_p90_s" parquet:"e2e_p90_s"`
	E2EP90LowS   *float64 `json:"e2e_p90_low_s" parquet:"e2e_p90_low_s"`
	E2EP90HighS  *float64 `json:"e2e_p90_high_s" parquet:"e2e_p90_high_s"`
	E2EP99S      *float64 `json:"e2e_p99_s" parquet:"e2e_p99_s"`
	E2EP99LowS   *float64 `json:"e2e_p99_low_s" parquet:"e2e_p99_low_s"`
	E2EP99HighS  *float64 `json:"e2e_p99_high_s" parquet:"e2e_p99_high_s"`
}
