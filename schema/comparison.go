package schema

// Comparison is the output of srt-process compare.
type Comparison struct {
	// A and B are the ids of the first runs of the first two configurations.
	A         string `json:"a"`
	B         string `json:"b"`
	Simulated bool   `json:"simulated"`
	// Points has those two configurations at each concurrency of which neither has several points.
	Points []ComparedPoint `json:"points"`
	// LeftOut names their points that are not in Points.
	LeftOut []string `json:"left_out,omitempty"`

	Configurations []Configuration `json:"configurations"`
	Figures        []FigureTitle   `json:"figures"`
	// Changes holds each later configuration against the first, point by point.
	Changes     []FigureChange     `json:"changes"`
	NotCompared []UncomparedPoint  `json:"not_compared"`
	Settings    []DifferingSetting `json:"settings"`

	// Notes tell of the figures whose repeats disagree too much.
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Failures says how the later configurations break --max-regression, if that was given.
	Failures []string `json:"failures,omitempty"`
	// Answer sums it all up in a sentence.
	Answer string `json:"answer"`
}

// ComparedPoint is one concurrency in two configurations.
type ComparedPoint struct {
	Concurrency          int64  `json:"concurrency"`
	OutputTokensPerS     Change `json:"output_tokens_per_s"`
	JoulesPerOutputToken Change `json:"joules_per_output_token"`
}

// Change is one figure in two configurations. Each has either the figure or a problem.
type Change struct {
	A             *float64 `json:"a"`
	B             *float64 `json:"b"`
	ChangePercent *float64 `json:"change_percent"` // from A to B, if both have the figure
	AProblem      *string  `json:"a_problem"`
	BProblem      *string  `json:"b_problem"`
}

// FigureChange is one figure of a point, in the first configuration and in the one that Config names.
type FigureChange struct {
	Point
	Figure string      `json:"figure"`
	Base   PointFigure `json:"base"`
	Other  PointFigure `json:"other"`

	ChangePercent *float64 `json:"change_percent"` // null without both means, and for a change from 0
	PValue        *float64 `json:"p_value"`        // null without two repeats on each side
	Verdict       string   `json:"verdict"`
	FailsGate     bool     `json:"fails_gate,omitempty"`
}

// The verdicts on a FigureChange.
const (
	VerdictBetter      = "better"
	VerdictWorse       = "worse"
	VerdictWithinNoise = "within_noise"
	VerdictUntested    = "untested"
	VerdictInvalid     = "invalid"
)

// UncomparedPoint is a point that is missing, of another shape or without a valid repeat on one side.
// Config names the later configuration, unless only the first has the point.
type UncomparedPoint struct {
	Point
	Message string `json:"message"`
}

// DifferingSetting is a recorded setting that is not the same in all configurations.
type DifferingSetting struct {
	Key string `json:"key"`
	// Values has one for each configuration, by its name. It is null where none was recorded.
	Values map[string]*string `json:"values"`
	IsTag  bool               `json:"is_tag"`
}
