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
	// The window that the row belongs to, by an id that is unique within a run. A row with a timestamp belongs to the window
	// with start <= time < end, or to the last to start if there are several. Outside all windows it is null.
	WindowID *string `parquet:"window_id"`
	// That window's concurrency. A window with only a request rate has none, and repeats share one, so group by `window_id`.
	Concurrency *int64 `parquet:"concurrency"`
}

// RunRow is the one row of a run.
type RunRow struct {
	RunID string `parquet:"run_id"`
	// The run's name: its tag `name`, else the name in its job's description, else that of its directory.
	Name string `parquet:"name"`
	// The time of its first successful scrape, else the start of its first window.
	StartNS *int64 `parquet:"start_ns"`
	// The deployment was srtscope's simulated one, or the energy is that of a simulated power log.
	Simulated bool `parquet:"simulated"`

	// What the user said of the deployment with `--tag`.
	Tags map[string]string `parquet:"tags"`
	// What was run: the tags, the model, the client's options, and the options that the servers report.
	Settings map[string]string `parquet:"settings"`
	// The model of its GPUs, from a power log's column `name` or the exporter's labels. Several models have ` | ` between them.
	GPUModel *string `parquet:"gpu_model"`
}

// SampleRow is one sample line of a scrape.
type SampleRow struct {
	// Identifies the run. It is a hash of the first raw record, else of the power manifest, else of the first window, so it stays
	// the same when the run is moved, compressed or processed again.
	RunID string `parquet:"run_id"`
	// When the answer to the scrape arrived.
	TimestampNS int64 `parquet:"timestamp_ns"`

	// The series, whose labels are in `series.parquet`. The id is unique within a run.
	SeriesID int64 `parquet:"series_id"`
	// The metric's name, as the server sent it.
	Metric string `parquet:"metric"`

	// The target's role: `frontend`, `prefill`, `decode` or `agg`; `gpu` for a GPU exporter; or `host` for an exporter of a node's
	// CPU power or whole power.
	Role string `parquet:"role"`
	// The name of the worker or frontend, such as `decode-1`. In srt-slurm's own records it is `host:port`.
	Worker string `parquet:"worker"`
	// Which of the worker's processes was scraped. It is null in srt-slurm's own records.
	Rank *int64 `parquet:"rank"`

	InWindow

	// The exact value, which may be NaN or infinite.
	Value float64 `parquet:"value"`
}

// SeriesRow is one series of an endpoint.
type SeriesRow struct {
	RunID    string `parquet:"run_id,dict"`
	SeriesID int64  `parquet:"series_id"`
	Metric   string `parquet:"metric,dict"`

	// The name in the TYPE or HELP line that the series belongs to, such as a histogram's name without `_bucket`.
	Family string `parquet:"family,dict"`
	// The type in that TYPE line, such as `counter`, or `untyped` if there is none. A `_created` series is a `gauge`.
	Type string `parquet:"type,dict"`
	// The text of that HELP line.
	Help *string `parquet:"help,dict"`
	// The labels as they were sent, a histogram's `le` included.
	Labels map[string]string `parquet:"labels"`

	// The URL that was scraped.
	EndpointURL string `parquet:"endpoint_url,dict"`
	Role        string `parquet:"role,dict"`
	Worker      string `parquet:"worker,dict"`
	Rank        *int64 `parquet:"rank"`
}

// StatsRow is what one series did in one window. A cumulative series has an increase, and a gauge the rest.
type StatsRow struct {
	RunID string `parquet:"run_id,dict"`
	InWindow
	SeriesID int64  `parquet:"series_id"`
	Metric   string `parquet:"metric,dict"`
	Role     string `parquet:"role,dict"`
	Worker   string `parquet:"worker,dict"`

	// How much a counter rose in the window. The `_bucket`, `_sum` and `_count` of a histogram or summary are counters too.
	Increase *float64 `parquet:"increase"`
	// The least that it can have risen.
	IncreaseLow *float64 `parquet:"increase_low"`
	// The most that it can have risen.
	IncreaseHigh *float64 `parquet:"increase_high"`

	// A gauge's mean over time.
	Mean *float64 `parquet:"mean"`
	// Its least reading inside the window.
	Min *float64 `parquet:"min"`
	// Its greatest reading inside the window.
	Max *float64 `parquet:"max"`
	// The part of the window's scraped time over which `mean` was taken. It is 1 unless the gauge appeared or vanished, so multiply
	// by it before you add up means.
	PresentShare *float64 `parquet:"present_share"`
}

// ScrapeRow is one attempt to scrape. What a failed one cannot know is null.
type ScrapeRow struct {
	RunID       string `parquet:"run_id,dict"`
	TimestampNS int64  `parquet:"timestamp_ns"`
	// The URL that was asked.
	EndpointURL string `parquet:"endpoint_url,dict"`
	Role        string `parquet:"role,dict"`
	Worker      string `parquet:"worker,dict"`
	Rank        *int64 `parquet:"rank"`
	InWindow

	// The scrape succeeded, and its answer was stored.
	Up bool `parquet:"up"`
	// How long the request took.
	DurationS *float64 `parquet:"duration_s"`
	// The size of the answer.
	Bytes *int64 `parquet:"bytes"`
	// The samples in the answer.
	Samples *int64 `parquet:"samples"`
	// Its lines that are not metrics, and were left out.
	BadLines *int64 `parquet:"bad_lines"`
	// Its lines that repeat a series, and were left out.
	DuplicateLines *int64 `parquet:"duplicate_lines"`

	// Why the scrape failed. A text that starts with `skipped` is a tick that was missed, and one that starts with `dropped` is an
	// answer that the disk did not take.
	Error *string `parquet:"error,dict"`
	// Another scraper covered the same time. The samples of this scrape are kept, and stay out of every sum.
	Superseded bool `parquet:"superseded"`
}

// RequestRow is one request that a client recorded. What it does not tell is null.
type RequestRow struct {
	RunID string `parquet:"run_id,dict"`
	InWindow
	// The request's place in the client's file, from 0.
	Index int64 `parquet:"index"`
	// When it was sent. In a window whose bounds were inferred, this time is as doubtful as they are.
	StartNS *int64 `parquet:"start_ns"`

	// The time to its first token.
	TTFTS *float64 `parquet:"ttft_s"`
	// Its time per output token: its decode time over its tokens less one. A reply of one token has none.
	TPOTS *float64 `parquet:"tpot_s"`
	// The time to its end. A failed request has none.
	E2ES *float64 `parquet:"e2e_s"`
	// The longest gap between two chunks of its reply. A reply of one token has none.
	MaxITLS *float64 `parquet:"max_itl_s"`

	// The tokens of its prompt, as the client counted them.
	InputTokens *int64 `parquet:"input_tokens"`
	// The tokens of its reply, as the client counted them.
	OutputTokens *int64 `parquet:"output_tokens"`

	// It succeeded.
	OK bool `parquet:"ok"`
	// The kind of error, if it failed.
	Error *string `parquet:"error,dict"`

	// The requests that were running when it was sent, added up over the workers that generate tokens.
	Running *float64 `parquet:"running"`
	// The requests that were waiting at those workers.
	Waiting *float64 `parquet:"waiting"`
	// The use of their KV caches, from 0 to 1, as the mean over their engines.
	KVUsage *float64 `parquet:"kv_usage"`
}
