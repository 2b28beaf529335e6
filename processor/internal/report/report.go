// Package report writes report.html: one file that opens offline.
// html/template escapes all text from the capture, and report.js only ever sets textContent.
package report

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/answer"
	"srtscope/schema"
)

// Limits that keep the page small and readable. The tables and summary.json have everything.
const (
	maxListed     = 200
	maxWorkerRows = 1500
)

//go:embed assets
var assets embed.FS

func asset(name string) string {
	data, _ := assets.ReadFile("assets/" + name) // a test renders every one
	return string(data)
}

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"number":  cli.Number,
	"ms":      ms,
	"bucket":  bucket,
	"whole":   func(v *float64) string { return cli.Number(maybe.Ptr(math.Round(maybe.Of(v)))) },
	"percent": func(share *float64) string { return cli.Number(maybe.Ptr(100 * maybe.Of(share))) },
	"count":   func(n int64) string { return cli.Number(new(float64(n))) },
	"share":   func(v float64) *float64 { return &v },
	"join":    strings.Join,
	"script":  func(name string) template.JS { return template.JS(asset(name)) },
	"style":   func(name string) template.CSS { return template.CSS(asset(name)) },
	"text":    asset,
}).Parse(asset("report.html")))

func ms(seconds *float64) string { return cli.Number(maybe.Ptr(1000 * maybe.Of(seconds))) }

func bucket(low, high *float64) string {
	switch {
	case low == nil:
		return "-"
	case high == nil:
		return "over " + ms(low)
	}
	return ms(low) + "–" + ms(high)
}

// view is what the template shows.
type view struct {
	*schema.Summary
	Started, Length          string
	MetricsValid, PowerValid int // windows
	Missing                  []string
	Findings                 listed[schema.Finding]
	Warnings                 listed[string]
	Faults                   listed[fault]
	Windows                  []answer.Window
	WorkerTables             listed[answer.Window]
	ThinnedS                 float64
	Data                     data
}

// listed is the first of many items.
type listed[T any] struct {
	Shown []T
	More  int
}

func first[T any](items []T, limit int) listed[T] {
	return listed[T]{items[:min(len(items), limit)], max(0, len(items)-limit)}
}

// fault says why a window, or the power package, is not to be trusted.
type fault struct {
	Where string
	schema.Detail
}

// data is what report.js reads.
type data struct {
	Seconds []float64    `json:"seconds"`
	Roles   []roleCharts `json:"roles"`
	Points  []point      `json:"points"`
}

type point struct {
	Label      string   `json:"label"`
	From       *float64 `json:"from"`
	To         *float64 `json:"to"`
	Throughput *float64 `json:"throughput"`
	LatencyMS  *float64 `json:"latency"`
	Joules     *float64 `json:"joules"`
	// Doubtful ones are drawn hollow.
	LatencyDoubtful bool `json:"latencyDoubtful"`
	JoulesDoubtful  bool `json:"joulesDoubtful"`
}

// Write renders the page.
func Write(w io.Writer, summary *schema.Summary, windows []answer.Window, timelines *Timelines) error {
	v := view{
		Summary: summary, Missing: missing(summary), Windows: windows, ThinnedS: timelines.grid.ThinnedS(),
		Findings: first(summary.Findings, maxListed), Warnings: first(summary.Warnings, maxListed), Faults: first(faults(summary, windows), maxListed),
		Data: data{Seconds: timelines.grid.Seconds(), Roles: timelines.byRole(), Points: []point{}},
	}
	if timelines.startNS != 0 {
		v.Started = time.Unix(0, timelines.startNS).UTC().Format("2006-01-02 15:04:05 UTC")
		v.Length = time.Duration(v.Data.Seconds[len(v.Data.Seconds)-1] * 1e9).Round(time.Second).String()
	}
	for i, s := range v.Data.Seconds {
		v.Data.Seconds[i] = math.Round(s*1000) / 1000
	}
	rows := 1
	for _, window := range windows {
		v.MetricsValid, v.PowerValid = v.MetricsValid+count(window.MetricsValid), v.PowerValid+count(window.PowerValid)
		v.Data.Points, rows = append(v.Data.Points, pointOf(window, timelines.startNS)), max(rows, len(window.Workers))
	}
	v.WorkerTables = first(slices.DeleteFunc(slices.Clone(windows), func(w answer.Window) bool { return len(w.Workers) == 0 }), max(1, maxWorkerRows/rows))
	return page.Execute(w, v)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func pointOf(w answer.Window, startNS int64) point {
	since := func(ns *int64) *float64 {
		if ns == nil {
			return nil
		}
		return new(float64(*ns-startNS) / 1e9)
	}
	return point{
		Label: w.Label(), From: since(w.StartNS), To: since(w.EndNS), Throughput: w.OutputTokensPerS,
		LatencyMS: maybe.Ptr(1000 * maybe.Of(cmp.Or(w.ClientE2EP50S, w.E2EP50S))), LatencyDoubtful: !w.MetricsValid,
		Joules: cmp.Or(w.JoulesPerOutputToken, w.EstimatedJoulesPerOutputToken), JoulesDoubtful: !w.PowerValid,
	}
}
