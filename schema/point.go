package schema

// Configuration is runs that should perform alike.
type Configuration struct {
	Name string             `json:"name"`
	Runs []ConfigurationRun `json:"runs"`
	// Simulated means that any of the runs is.
	Simulated bool `json:"simulated"`
	// SimulatedPowerOnly means that each of those is so only through its power log.
	SimulatedPowerOnly bool `json:"simulated_power_only,omitempty"`
}

// ConfigurationRun is one run of a Configuration.
type ConfigurationRun struct {
	Dir   string `json:"dir"`
	RunID string `json:"run_id"`
}

// Point identifies the windows of a configuration that have one load, labels and shape. They are its repeats.
type Point struct {
	Config      string            `json:"config"`
	Name        string            `json:"point"`
	Concurrency *int64            `json:"concurrency"`
	RequestRate *float64          `json:"request_rate"`
	Labels      map[string]string `json:"labels"`
	// The shape is that of its first window.
	InputLength  *float64 `json:"input_length"`
	OutputLength *float64 `json:"output_length"`
}

// PointFigure is one figure of a Point: the mean of the repeats in which it is valid.
type PointFigure struct {
	N    int      `json:"n"`
	Mean *float64 `json:"mean"`
	// Low and High are the mean's 95% interval. Of one repeat they are the figure's own bounds, if it has any.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Least and Most are for a figure that has bounds of its own. They hold both the interval and the mean of those bounds.
	Least *float64 `json:"least,omitempty"`
	Most  *float64 `json:"most,omitempty"`

	Grade *string `json:"grade"` // null if no repeat has the figure
	// Problem says why there is no mean.
	Problem string `json:"problem,omitempty"`
	// FewRequests means that a repeat had too few requests for this figure.
	FewRequests bool `json:"few_requests,omitempty"`
	// Scatter is there if the interval reaches further from the mean than the mean is from 0.
	Scatter *Scatter `json:"scatter,omitempty"`
}

// Scatter tells of repeats that disagree too much to tell a figure's mean.
type Scatter struct {
	Lowest  Repeat `json:"lowest"`
	Highest Repeat `json:"highest"`
	// StandsOut is the Run of the one that lies further from the median, if either does.
	StandsOut string `json:"stands_out,omitempty"`
}

// Repeat is one value of a figure.
type Repeat struct {
	Value float64 `json:"value"`
	// Run is a directory. The window's name comes before it if it has several repeats of the point.
	Run string `json:"run"`
}

// FigureTitle says how a figure is shown to people.
type FigureTitle struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Unit  string `json:"unit"`
}
