// Package report turns a Run into report.html: one file that opens offline.
// html/template escapes all text from the capture, and report.js only ever sets textContent.
package report

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Limits that keep the page small and readable. The tables and summary.json have everything.
const (
	maxListed     = 200
	maxWorkerRows = 1500
)

// view is what the template shows.
type view struct {
	*schema.Summary
	Started string
	Length  string

	Windows []*run.MeasuredWindow
	// These count windows.
	Valid        int
	MetricsValid int
	EnergyGrades map[string]int

	Missing      []string
	Limits       listed[schema.Limit]
	Findings     listed[schema.Finding]
	Warnings     listed[string]
	Faults       listed[fault]
	WorkerTables listed[*run.MeasuredWindow]

	HostColumns []hostColumn
	// ServerScrapes leaves out those of exporters.
	ServerScrapes int64

	ThinnedS float64
	Data     chartData
}

// listed is the first of many items.
type listed[T any] struct {
	Shown []T
	More  int
}

func first[T any](items []T, limit int) listed[T] {
	shown := min(len(items), limit)
	return listed[T]{Shown: items[:shown], More: len(items) - shown}
}

// chartData is what report.js reads.
type chartData struct {
	Seconds []float64    `json:"seconds"`
	Roles   []roleCharts `json:"roles"`
	Points  []point      `json:"points"`
}

// point is a window in the charts.
type point struct {
	Label      string   `json:"label"`
	Sweep      string   `json:"sweep"` // the same for the points that a line joins; "" for none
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
func Write(w io.Writer, r *run.Run) error {
	lines, err := readTimelines(r)
	if err != nil {
		return err
	}

	v := view{
		Summary:      r.Summary,
		Windows:      r.Windows,
		Missing:      missing(r),
		Limits:       first(r.Summary.Limits, maxListed),
		Findings:     first(otherFindings(r.Summary), maxListed),
		Warnings:     first(r.Summary.Warnings, maxListed),
		Faults:       first(faults(r), maxListed),
		WorkerTables: workerTables(r.Windows),
		HostColumns:  knownHostColumns(r.Windows),
	}
	for _, t := range r.Summary.Targets {
		if schema.IsServerRole(t.Role) {
			v.ServerScrapes += t.Scrapes
		}
	}
	v.addTimelines(lines)
	v.addWindows(lines.startNS)
	return page.Execute(w, v)
}

// otherFindings leaves out those that a limit tells.
func otherFindings(s *schema.Summary) []schema.Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f schema.Finding) bool { return f.InLimits })
}

func (v *view) addTimelines(lines *timelines) {
	v.ThinnedS = lines.grid.ThinnedS()
	v.Data.Roles = lines.byRole()

	seconds := lines.grid.Seconds()
	for _, second := range seconds {
		v.Data.Seconds = append(v.Data.Seconds, math.Round(second*1000)/1000)
	}

	if lines.startNS != 0 {
		length := time.Duration(seconds[len(seconds)-1] * 1e9)
		v.Started = time.Unix(0, lines.startNS).UTC().Format(time.DateTime) + " UTC"
		v.Length = length.Round(time.Second).String()
	}
}

func (v *view) addWindows(startNS int64) {
	v.Data.Points = []point{}
	v.EnergyGrades = map[string]int{}
	for _, w := range v.Windows {
		v.Data.Points = append(v.Data.Points, pointOf(w, startNS))
		if w.MetricsValid {
			v.MetricsValid++
		}
		if w.Valid {
			v.Valid++
		}
		v.EnergyGrades[energyGrade(w)]++
	}
}

// energyGrade returns "" if power was not measured.
func energyGrade(w *run.MeasuredWindow) string { return *cmp.Or(w.EnergyGrade, new("")) }

// sweepOf tells valid windows apart by their kind of load, their labels and, where a load has several, their shape.
func sweepOf(w *run.MeasuredWindow) string {
	load := run.LoadText(w.Concurrency, w.RequestRate)
	if !w.Valid || load == "" || w.PointID == nil {
		return ""
	}

	kind := "concurrency"
	if w.RequestRate != nil {
		kind = "rate"
	}
	return kind + strings.TrimPrefix(*w.PointID, load)
}

func pointOf(w *run.MeasuredWindow, startNS int64) point {
	secondsSinceStart := func(ns *int64) *float64 {
		if ns == nil {
			return nil
		}
		return new(float64(*ns-startNS) / 1e9)
	}
	latencyS := maybe.Of(cmp.Or(w.ClientE2EP50S, w.E2EP50S))

	// Without a request that succeeded, the servers' figures are only those of its neighbours.
	throughput := w.OutputTokensPerS
	if !w.Completed() || maybe.Of(w.ClientRequests) == 0 {
		throughput = nil
	}

	return point{
		Label:           w.Name,
		Sweep:           sweepOf(w),
		From:            secondsSinceStart(w.StartNS),
		To:              secondsSinceStart(w.EndNS),
		Throughput:      throughput,
		LatencyMS:       maybe.Ptr(1000 * latencyS),
		Joules:          maybe.Ptr(w.Figures.Value("joules_per_output_token")),
		LatencyDoubtful: !w.Valid || !w.MetricsValid,
		JoulesDoubtful:  energyGrade(w) != schema.GradeMeasured,
	}
}

// workerTables returns as many of the windows that have workers as the page has room for.
func workerTables(windows []*run.MeasuredWindow) listed[*run.MeasuredWindow] {
	var withWorkers []*run.MeasuredWindow
	mostRows := 1
	for _, w := range windows {
		if len(w.Workers) > 0 {
			withWorkers = append(withWorkers, w)
			mostRows = max(mostRows, len(w.Workers))
		}
	}
	return first(withWorkers, max(1, maxWorkerRows/mostRows))
}
