package report

import (
	"embed"
	"html/template"
	"math"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
)

//go:embed assets
var assets embed.FS

func asset(name string) string {
	data, _ := assets.ReadFile("assets/" + name) // a test renders every one
	return string(data)
}

var functions = template.FuncMap{
	"number":      cli.Number,
	"ms":          milliseconds,
	"bucket":      bucket,
	"whole":       func(v *float64) string { return number(math.Round(maybe.Of(v))) },
	"percent":     func(share *float64) string { return number(100 * maybe.Of(share)) },
	"count":       func(n int64) string { return number(float64(n)) },
	"figure":      func(w *run.MeasuredWindow, name string) string { return number(w.Figures.Value(name)) },
	"energyGrade": energyGrade,
	"graded":      graded,
	"share":       maybe.Ptr,
	"script":      func(name string) template.JS { return template.JS(asset(name)) },
	"style":       func(name string) template.CSS { return template.CSS(asset(name)) },
	"text":        asset,
}

var page = template.Must(template.New("report").Funcs(functions).Parse(asset("report.html")))

func number(v float64) string { return cli.Number(maybe.Ptr(v)) }

func milliseconds(seconds *float64) string { return number(1000 * maybe.Of(seconds)) }

// bucket shows the bounds of a histogram's bucket.
func bucket(low, high *float64) string {
	switch {
	case low == nil:
		return "-"
	case high == nil:
		return "over " + milliseconds(low)
	}
	return milliseconds(low) + "–" + milliseconds(high)
}
