package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Limits that keep the page small.
const (
	maxWorkerRows = 900
	maxTargets    = 300
	maxSettings   = 300
)

var ofWorker = figureColumns[*run.Worker](func(w *run.Worker) figure.Set { return w.Figures })

var workerColumns = []column[*run.Worker]{
	{title: "Worker", cell: func(w *run.Worker) Cell { return text(w.Worker) }},
	{title: "Status", cell: func(w *run.Worker) Cell { return invalidity(w.Figures) }},
	ofWorker.number("Time with metrics (%)", "coverage", toPercent),
	ofWorker.number("Share of its role's tokens (%)", "load_share", toPercent),
	ofWorker.count("Requests", "requests"),
	ofWorker.number("Output tokens/s", "output_tokens_per_s", asIs),
	ofWorker.number("Running", "running", asIs),
	ofWorker.number("Waiting", "waiting", asIs),
	ofWorker.number("KV peak (%)", "kv_usage_max", toPercent),
	ofWorker.number("Cache hits (%)", "cache_hit_rate", toPercent),
	ofWorker.count("Preempted", "preemptions"),
	ofWorker.bounds("Between tokens, p50 (ms)", "itl_p50_s", toMS),
	ofWorker.number("W per GPU", "avg_power_w", asIs),
	ofWorker.number("Throttled (%)", "gpu_throttled_share", toPercent),
}

// Workers gives a table for each window that has workers, until the page has no more room. more counts the other windows.
func Workers(r *run.Run) (tables []*Table, more int) {
	rows := 0
	for place, w := range r.Windows {
		switch {
		case len(w.Workers) == 0:
		case rows >= maxWorkerRows || len(tables) >= maxWindows/4:
			more++
		default:
			rows += len(w.Workers)
			tables = append(tables, build(fmt.Sprint("workers-", place), w.Name, w.Workers, maxWorkerRows, workerColumns))
		}
	}
	return tables, more
}

// Targets lists what was scraped.
func Targets(r *run.Run) *Table {
	type target = schema.TargetSummary
	return build("targets", "targets", r.Summary.Targets, maxTargets, []column[target]{
		{title: "Worker", cell: func(t target) Cell { return text(cmp.Or(r.WorkerOf(t), t.Worker)) }},
		{title: "URL", cell: func(t target) Cell { return text(t.URL) }},
		{title: "Engine", cell: func(t target) Cell { return text(maybe.Text(t.Engine)) }},
		{title: "Scrapes", cell: func(t target) Cell { return number(float64(t.Scrapes)) }},
		{title: "Failed", cell: func(t target) Cell { return number(float64(t.FailedScrapes)) }},
		{title: "Samples", cell: func(t target) Cell { return number(float64(t.Samples)) }},
		{title: "Bad lines", cell: func(t target) Cell { return number(float64(t.BadLines)) }},
	})
}

// Settings lists what was run.
func Settings(s *schema.Summary) *Table {
	return build("settings", "settings", slices.Sorted(maps.Keys(s.Settings)), maxSettings, []column[string]{
		{title: "Setting", cell: text},
		{title: "Value", cell: func(key string) Cell { return text(cmp.Or(s.Settings[key], `""`)) }},
	})
}
