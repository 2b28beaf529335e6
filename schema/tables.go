package schema

// Files of a processed directory.
const (
	ProcessedDir  = "processed"
	SamplesTable  = "samples.parquet"
	SeriesTable   = "series.parquet"
	ScrapesTable  = "scrapes.parquet"
	PowerTable    = "power.parquet"
	SignalsTable  = "signals.parquet"
	WorkersTable  = "workers.parquet"
	WindowsTable  = "windows.parquet"
	FiguresTable  = "figures.parquet"
	GPUsTable     = "gpus.parquet"
	RequestsTable = "requests.parquet"
	StatsTable    = "stats.parquet"
	RunsTable     = "runs.parquet"
	ReportFile    = "report.html"
	SummaryFile   = "summary.json"
)

// TablesVersionKey is the key of TablesVersion in each table's metadata.
const TablesVersionKey = "srtscope.schema_version"

// InWindow places a row in the window with start <= time < end, if there is one.
type InWindow struct {
	WindowID    *string `parquet:"window_id"`
	Concurrency *int64  `parquet:"concurrency"`
}

// RunRow is the one row of a run.
type RunRow struct {
	RunID string `parquet:"run_id"`
	Name  string `parquet:"name"`
	// StartNS is the time of its first successful scrape, else the start of its first window.
	StartNS   *int64 `parquet:"start_ns"`
	Simulated bool   `parquet:"simulated"`

	Tags     map[string]string `parquet:"tags"`
	Settings map[string]string `parquet:"settings"`
	GPUModel *string           `parquet:"gpu_model"`
}

// SampleRow is one sample line of a scrape.
type SampleRow struct {
	RunID       string `parquet:"run_id"`
	TimestampNS int64  `parquet:"timestamp_ns"`
	SeriesID    int64  `parquet:"series_id"`
	Metric      string `parquet:"metric"`
	Role        string `parquet:"role"`
	Worker      string `parquet:"worker"`
	Rank        *int64 `parquet:"rank"`
	InWindow
	Value float64 `parquet:"value"`
}

// SeriesRow is one series of an endpoint.
type SeriesRow struct {
	RunID       string            `parquet:"run_id,dict"`
	SeriesID    int64             `parquet:"series_id"`
	Metric      string            `parquet:"metric,dict"`
	Family      string            `parquet:"family,dict"`
	Type        string            `parquet:"type,dict"`
	Help        *string           `parquet:"help,dict"`
	Labels      map[string]string `parquet:"labels"`
	EndpointURL string            `parquet:"endpoint_url,dict"`
	Role        string            `parquet:"role,dict"`
	Worker      string            `parquet:"worker,dict"`
	Rank        *int64            `parquet:"rank"`
}

// StatsRow is what one series did in one window. A cumulative series has an increase, and a gauge the rest.
type StatsRow struct {
	RunID string `parquet:"run_id,dict"`
	InWindow
	SeriesID int64  `parquet:"series_id"`
	Metric   string `parquet:"metric,dict"`
	Role     string `parquet:"role,dict"`
	Worker   string `parquet:"worker,dict"`

	Increase     *float64 `parquet:"increase"`
	IncreaseLow  *float64 `parquet:"increase_low"`
	IncreaseHigh *float64 `parquet:"increase_high"`

	Mean *float64 `parquet:"mean"` // over time
	Min  *float64 `parquet:"min"`  // of the readings inside the window
	Max  *float64 `parquet:"max"`
	// PresentShare is the part of the window's scraped time in which it had readings, and over which Mean was taken.
	PresentShare *float64 `parquet:"present_share"`
}

// ScrapeRow is one attempt to scrape. What a failed one cannot know is null.
type ScrapeRow struct {
	RunID       string `parquet:"run_id,dict"`
	TimestampNS int64  `parquet:"timestamp_ns"`
	EndpointURL string `parquet:"endpoint_url,dict"`
	Role        string `parquet:"role,dict"`
	Worker      string `parquet:"worker,dict"`
	Rank        *int64 `parquet:"rank"`
	InWindow
	Up             bool     `parquet:"up"`
	DurationS      *float64 `parquet:"duration_s"`
	Bytes          *int64   `parquet:"bytes"`
	Samples        *int64   `parquet:"samples"`
	BadLines       *int64   `parquet:"bad_lines"`
	DuplicateLines *int64   `parquet:"duplicate_lines"`
	Error          *string  `parquet:"error,dict"`
	Superseded     bool     `parquet:"superseded"` // another scraper covered the same period
}

// RequestRow is one request that a client recorded. What it does not tell is null.
type RequestRow struct {
	RunID string `parquet:"run_id,dict"`
	InWindow
	Index   int64  `parquet:"index"` // from 0, in the client's order
	StartNS *int64 `parquet:"start_ns"`

	TTFTS   *float64 `parquet:"ttft_s"`
	TPOTS   *float64 `parquet:"tpot_s"`
	E2ES    *float64 `parquet:"e2e_s"`
	MaxITLS *float64 `parquet:"max_itl_s"`

	InputTokens  *int64 `parquet:"input_tokens"`
	OutputTokens *int64 `parquet:"output_tokens"`

	OK    bool    `parquet:"ok"`
	Error *string `parquet:"error,dict"`

	// The deployment, as its last scrapes before the request's start saw it.
	Running *float64 `parquet:"running"`
	Waiting *float64 `parquet:"waiting"`
	KVUsage *float64 `parquet:"kv_usage"`
}
