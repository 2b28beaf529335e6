package schema

// Summary is summary.json: what srt-process found in one log directory.
type Summary struct {
	Version   int     `json:"schema_version"`
	Format    string  `json:"format"` // SummaryFormat
	Program   Program `json:"program"`
	RunID     string  `json:"run_id"`
	Name      string  `json:"name"` // of the log directory
	Simulated bool    `json:"simulated"`

	// Settings say what was run: the model, the client's options and those that the servers report. See docs/settings.md.
	Settings map[string]string `json:"settings"`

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

	// Notes tell what is no fault, and is still worth knowing.
	Notes []string `json:"notes"`
	// PowerShortfalls says why --require-power fails. It is empty if that passes.
	PowerShortfalls []string `json:"power_shortfalls"`
}

// Finding is something that was seen in a run. docs/reasons.md gives the threshold of each code.
type Finding struct {
	Code        string  `json:"code"`
	WindowID    *string `json:"window_id"`
	Concurrency *int64  `json:"concurrency"`
	Worker      *string `json:"worker"`
	Message     string  `json:"message"`
}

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
