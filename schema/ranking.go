package schema

// Ranking is the output of srt-process best.
type Ranking struct {
	By             string          `json:"by"` // ByThroughput, ByEnergy or ByCost
	SLO            []SLOLimit      `json:"slo"`
	Simulated      bool            `json:"simulated"`
	Configurations []Configuration `json:"configurations"`
	Figures        []FigureTitle   `json:"figures"`

	// Points are the valid ones, shape by shape: those that qualify, from the best, and then the others.
	Points []RankedPoint `json:"points"`
	// Choices has one for each shape, or one that says why there is no point.
	Choices []Choice `json:"choices"`
	// Notes tell of the deciding figures whose repeats disagree too much.
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// What points are ranked by.
const (
	ByThroughput = "throughput"
	ByEnergy     = "energy"
	ByCost       = "cost"
)

// CostFigure is the name of the figure that ByCost ranks by. It comes from prices, and so is in no table.
const CostFigure = "cost_per_million_output_tokens"

// SLOLimit is a limit that a point's mean must meet.
type SLOLimit struct {
	Text   string `json:"limit"` // such as ttft_p99<1s
	Figure string `json:"figure"`
}

// RankedPoint is a Point among those of its shape.
type RankedPoint struct {
	Point
	Choice  int `json:"choice"`  // its shape's index in Choices
	Repeats int `json:"repeats"` // the valid ones

	MeetsSLO bool     `json:"meets_slo"`
	Misses   []string `json:"misses,omitempty"` // the texts of limits
	// Frontier means that no other point of its shape has both more throughput and more interactivity.
	Frontier bool `json:"frontier"`
	Best     bool `json:"best"`

	// Figures lacks those that no repeat has.
	Figures map[string]PointFigure `json:"figures"`
}

// Choice is the outcome for one shape.
type Choice struct {
	Shape    string `json:"shape"`     // such as "in=128 out=64"
	RankedBy string `json:"ranked_by"` // a figure
	Found    bool   `json:"found"`     // some point qualifies
	// Notes tell of the runner-up, and of each doubt. Without a winner they tell of near misses, or of how to get energy.
	Notes []string `json:"notes,omitempty"`
	// Answer is one sentence: the best point and how sure that is, or the nearest and what it misses.
	Answer string `json:"answer"`
}
