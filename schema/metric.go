package schema

// MetricReport is what `srt-process metric --json` prints for one run.
type MetricReport struct {
	Run       string        `json:"run"` // its name
	RunID     string        `json:"run_id"`
	Simulated bool          `json:"simulated"`
	Metrics   []MetricTable `json:"metrics"`
}

// Types of a MetricTable.
const (
	MetricCounter   = "counter"
	MetricGauge     = "gauge"
	MetricHistogram = "histogram" // a summary's _sum and _count too, which give no quantiles
)

// MetricTable is one metric, by window.
type MetricTable struct {
	Metric string  `json:"metric"`
	Type   string  `json:"type"`
	Help   *string `json:"help"`
	// By lists the labels that tell a window's rows apart.
	By    []string    `json:"by"`
	Rows  []MetricRow `json:"rows"`
	Notes []string    `json:"notes"`
}

// MetricRow is the series of a metric that have the same Labels, in one window. What its type lacks is null.
type MetricRow struct {
	WindowID    string            `json:"window_id"`
	WindowName  string            `json:"window_name"`
	Concurrency *int64            `json:"concurrency"`
	Labels      map[string]string `json:"labels"` // those of By; "" where a series has none
	Series      int64             `json:"series"` // a histogram's buckets, _sum and _count are one

	Valid   bool     `json:"valid"`
	Reasons []string `json:"reasons"` // why it is not

	// Of a counter, or of a histogram's number of observations.
	Increase     *float64 `json:"increase"`
	IncreaseLow  *float64 `json:"increase_low"`
	IncreaseHigh *float64 `json:"increase_high"`
	RatePerS     *float64 `json:"rate_per_s"`

	// Mean is that of a histogram's observations, or of a gauge over its series and the time.
	Mean *float64 `json:"mean"`
	// Peak is the highest reading of any one series of a gauge, and Sum adds up their means.
	Peak *float64 `json:"peak"`
	Sum  *float64 `json:"sum"`

	P50     *float64 `json:"p50"`
	P50Low  *float64 `json:"p50_low"`
	P50High *float64 `json:"p50_high"`
	P90     *float64 `json:"p90"`
	P90Low  *float64 `json:"p90_low"`
	P90High *float64 `json:"p90_high"`
	P99     *float64 `json:"p99"`
	P99Low  *float64 `json:"p99_low"`
	P99High *float64 `json:"p99_high"`
}
