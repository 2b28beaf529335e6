package schema

// Summary is summary.json: what srt-process found in one log directory.
type Summary struct {
	Version   int     `json:"schema_version"`
	Format    string  `json:"format"` // SummaryFormat
	Program   Program `json:"program"`
	RunID     string  `json:"run_id"`
	Name      string  `json:"name"` // its tag `name`, else its plan's, else its path's
	Simulated bool    `json:"simulated"`
	// SimulatedPowerOnly means that the run is Simulated only through its power log, so its throughput and latency may be real.
	SimulatedPowerOnly bool `json:"simulated_power_only,omitempty"`

	// Tags are what the user said of the deployment.
	Tags map[string]string `json:"tags"`
	// Settings say what was run: the tags, the model, the client's options and those that the servers report. See docs/details/settings.md.
	Settings map[string]string `json:"settings"`
	GPUModel *string           `json:"gpu_model"`

	StartNS *int64 `json:"start_ns"` // of the first and last successful scrape
	EndNS   *int64 `json:"end_ns"`
	ScrapeTotals
	Series         int64 `json:"series"`
	CorruptRecords int64 `json:"corrupt_records"`

	Targets  []TargetSummary `json:"targets"`
	Warnings []string        `json:"warnings"`
	Windows  []WindowRow     `json:"windows"`
	Power    *PowerReport    `json:"power"` // null if power was not measured
	Findings []Finding       `json:"findings"`

	// Limits has each completed window once.
	Limits []Limit `json:"limits"`

	// Notes tell what is no fault, and is still worth knowing.
	Notes []string `json:"notes"`
	// PowerShortfalls says why --require-power fails. It is empty if that passes.
	PowerShortfalls []string `json:"power_shortfalls"`
}

// Finding is something that was seen in a run. docs/reference/reasons.md gives the threshold of each code.
type Finding struct {
	Code        string  `json:"code"`
	WindowID    *string `json:"window_id"`
	Concurrency *int64  `json:"concurrency"`
	Worker      *string `json:"worker"`
	Message     string  `json:"message"`
	// InLimits means that the message of one of the summary's Limits stands for it.
	InLimits bool `json:"in_limits"`
}

// Limit is what holds some windows back, or why that is not known. docs/details/limits.md has the rules.
type Limit struct {
	Limit     *string  `json:"limit"` // null if the evidence shows none
	WindowIDs []string `json:"window_ids"`
	Workers   []string `json:"workers"`
	Message   string   `json:"message"`
	// LacksEvidence means that there may be a limit, which what was recorded cannot show.
	LacksEvidence bool `json:"lacks_evidence"`
}

// The limits.
const (
	LimitBatch    = "batch"
	LimitKVCache  = "kv_cache"
	LimitPrefill  = "prefill"
	LimitTransfer = "transfer"
	LimitFrontend = "frontend"
	LimitPowerCap = "power_cap"
	LimitWorker   = "worker"
	LimitClient   = "client"
)

// SummaryFormat tells our summary.json from any other file of that name.
const SummaryFormat = "srtscope.summary"

// ScrapeTotals adds up scrapes.
type ScrapeTotals struct {
	Scrapes        int64 `json:"scrapes"` // successful ones
	FailedScrapes  int64 `json:"failed_scrapes"`
	Samples        int64 `json:"samples"`
	BadLines       int64 `json:"bad_lines"`
	DuplicateLines int64 `json:"duplicate_lines"`
}

// TargetSummary is what one target gave. A planned target that gave nothing is listed too.
type TargetSummary struct {
	URL    string  `json:"url"`
	Role   string  `json:"role"`
	Worker string  `json:"worker"`
	Rank   *int64  `json:"rank"`
	Engine *string `json:"engine"`
	ScrapeTotals
	LastError string `json:"last_error,omitempty"`
}
