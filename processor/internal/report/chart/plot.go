package chart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Plot is points, and the curves that show one of their figures against another.
type Plot struct {
	Axes   map[string]Axis `json:"axes"` // by figure
	Series []Series        `json:"series"`
	// Points begins with those of a ranking, in its order.
	Points []Point `json:"points"`
	Curves []Curve `json:"curves"`
}

// Axis says how a figure is shown.
type Axis struct {
	Title string `json:"title"`
	// Log is for a load, which sweeps double.
	Log bool `json:"log,omitempty"`
}

// Series is the points that one line joins.
type Series struct {
	Name   string `json:"name"`
	Colour int    `json:"colour"`
	// Style tells lines of one colour apart.
	Style int `json:"style"`
	// Points are places among those of the Plot, in order of load.
	Points []int `json:"points"`
}

// Point is the valid repeats of one load, or one window that is not valid.
type Point struct {
	Config  string `json:"config,omitempty"`
	Name    string `json:"name"`
	Shape   int    `json:"shape"`
	Repeats int    `json:"repeats"`

	Frontier bool `json:"frontier,omitempty"`
	Invalid  bool `json:"invalid,omitempty"`
	// Values lacks the figures that it has no mean of.
	Values map[string]Value `json:"values"`
}

// Value is a figure in the unit of its Axis. Low and High hold its interval and its bounds.
type Value struct {
	Mean     float64  `json:"mean"`
	Low      *float64 `json:"low,omitempty"`
	High     *float64 `json:"high,omitempty"`
	Estimate bool     `json:"estimate,omitempty"`
}

// Curve is one chart of a Plot.
type Curve struct {
	ID    string `json:"id"`
	Title string `json:"-"`
	X     string `json:"x"`
	Y     string `json:"y"`
	// Shape is that of the points shown, or null for all.
	Shape    *int `json:"shape"`
	Frontier bool `json:"frontier,omitempty"`
	// FollowsLimit means that X is the latency whose limit the reader moves.
	FollowsLimit bool `json:"followsLimit,omitempty"`
}

// The figures of curves. The loads are in no table of figures.
const (
	concurrency      = "concurrency"
	requestRate      = "request_rate"
	throughput       = "output_tokens_per_s"
	throughputPerGPU = "output_tokens_per_s_per_gpu"
	interactivity    = "interactivity_tokens_per_s"
	energy           = "joules_per_output_token"
)

// titles are for the figures whose own are too short for a newcomer, or only their names.
var titles = map[string]string{
	throughputPerGPU:        "output tokens/s per GPU",
	energy:                  "J per output token",
	"avg_total_gpu_power_w": "W of all GPUs",
	"gpus":                  "GPUs",
}

// Unit returns how the page calls a figure, and the factor by which it shows it.
// A time is always in ms, so that a column has one unit.
func Unit(f schema.FigureTitle) (title string, scale float64) {
	title = cmp.Or(titles[f.Name], f.Title)
	scale, suffix := cli.Scale(0, f.Unit)
	if suffix != "" {
		title += " (" + strings.TrimSpace(suffix) + ")"
	}
	return title, scale
}

func newPlot(ranking *schema.Ranking) *Plot {
	p := &Plot{
		Axes: map[string]Axis{
			concurrency: {Title: "concurrency", Log: true},
			requestRate: {Title: "requests/s offered", Log: true},
		},
		Series: []Series{},
		Points: []Point{},
		Curves: []Curve{},
	}
	for _, f := range ranking.Figures {
		title, _ := Unit(f)
		p.Axes[f.Name] = Axis{Title: title}
	}

	for _, ranked := range ranking.Points {
		point := Point{Name: ranked.Name, Shape: ranked.Choice, Repeats: ranked.Repeats, Frontier: ranked.Frontier}
		point.Values = loadValues(ranked.Concurrency, ranked.RequestRate)
		for _, f := range ranking.Figures {
			if mean := ranked.Figures[f.Name]; mean.Mean != nil {
				_, scale := Unit(f)
				point.Values[f.Name] = valueOf(mean, scale)
			}
		}
		p.Points = append(p.Points, point)
	}
	return p
}

func loadValues(users *int64, perS *float64) map[string]Value {
	values := map[string]Value{}
	if maybe.Of(users) > 0 {
		values[concurrency] = Value{Mean: float64(*users)}
	}
	if maybe.Of(perS) > 0 {
		values[requestRate] = Value{Mean: *perS}
	}
	return values
}

// SpanOf returns all that a figure's true mean may be, by its interval and its bounds. Either end may be NaN.
func SpanOf(f schema.PointFigure) (low, high float64) {
	low, high = maybe.Of(f.Low), maybe.Of(f.High)
	if f.Least != nil {
		low, high = *f.Least, maybe.Of(f.Most)
	}
	return max(low, min(maybe.Of(f.Mean), 0)), high // a wide interval may reach below what can be
}

func valueOf(f schema.PointFigure, scale float64) Value {
	value := Value{Mean: sixDigits(scale * *f.Mean), Estimate: *f.Grade == schema.GradeEstimated}
	if low, high := SpanOf(f); low != high {
		value.Low = maybe.Ptr(sixDigits(scale * low))
		value.High = maybe.Ptr(sixDigits(scale * high))
	}
	return value
}

func sixDigits(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
	return rounded
}

// addCurve leaves out one that would have no point.
func (p *Plot) addCurve(c Curve) {
	isShown := func(point Point) bool {
		_, hasX := point.Values[c.X]
		_, hasY := point.Values[c.Y]
		return hasX && hasY && (c.Shape == nil || *c.Shape == point.Shape)
	}
	if slices.ContainsFunc(p.Points, isShown) {
		p.Curves = append(p.Curves, c)
	}
}
