package table

import (
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// maxWindows keeps the page small. The Parquet tables have all.
const maxWindows = 400

type windowColumn = column[*run.MeasuredWindow]

var ofWindow = figureColumns[*run.MeasuredWindow](func(w *run.MeasuredWindow) figure.Set { return w.Figures })

var windowName = windowColumn{
	title:   "Window",
	further: []string{"Concurrency", "Request rate"},
	cell: func(w *run.MeasuredWindow) Cell {
		return text(w.Name).with(bound(maybe.Of(w.Concurrency)), bound(maybe.Of(w.RequestRate)))
	},
}

// WindowID returns the id of a window's row in the table of Windows, or "" if that has no room for it.
func WindowID(place int) string {
	if place >= maxWindows {
		return ""
	}
	return fmt.Sprint("window-", place)
}

// Windows has what the client saw in each window, and what that cost.
func Windows(r *run.Run) *Table {
	t := buildByWindow("windows", "windows", r, []windowColumn{
		{title: "Status", cell: func(w *run.MeasuredWindow) Cell { return verdict(w.Valid) }},
		// These two stay legible in a window that is not valid, since they may be why.
		{title: "Succeeded", cell: func(w *run.MeasuredWindow) Cell { return number(w.Figures.Value("client_requests")) }},
		{title: "Failed", cell: func(w *run.MeasuredWindow) Cell { return number(w.Figures.Value("client_failed_requests")) }},
		ofWindow.number("Output tokens/s", "output_tokens_per_s", asIs),
		ofWindow.number("Tokens/s per GPU", "output_tokens_per_s_per_gpu", asIs),
		ofWindow.number("Tokens/s per user", "interactivity_tokens_per_s", asIs),
		ofWindow.number(goodputTitle, "goodput_requests_per_s", asIs),
		ofWindow.number("TTFT p50 (ms)", "client_ttft_p50_s", toMS),
		ofWindow.number("TTFT p99 (ms)", "client_ttft_p99_s", toMS),
		ofWindow.number("TPOT p50 (ms)", "client_tpot_p50_s", toMS),
		ofWindow.number("TPOT p99 (ms)", "client_tpot_p99_s", toMS),
		ofWindow.number("E2E p50 (ms)", "client_e2e_p50_s", toMS),
		ofWindow.bounded("GPU power (W)", "avg_total_gpu_power_w"),
		ofWindow.bounded("J per output token", "joules_per_output_token"),
		ofWindow.bounds("J per token, bounds", "joules_per_output_token", asIs),
		{title: "Energy grade", cell: energyGrade},
		{title: "Server metrics", cell: metricsVerdict},
	})
	for place := range t.Rows {
		t.Rows[place].ID = WindowID(place)
	}
	return t
}

const goodputTitle = "Goodput (req/s)"

// HasGoodput reports whether the table of Windows shows it.
func (t *Table) HasGoodput() bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Title == goodputTitle })
}

// Servers has when each window was, and what the servers saw in it. It is nil if none of that is known.
func Servers(r *run.Run) *Table {
	t := buildByWindow("servers", "servers", r, []windowColumn{
		{title: "Start (UTC)", cell: startTime},
		{title: "Seconds", cell: func(w *run.MeasuredWindow) Cell { return number(maybe.Of(w.DurationS)) }},
		{title: "Status", cell: func(w *run.MeasuredWindow) Cell { return invalidity(w.Figures) }},
		{title: "Limit", cell: func(w *run.MeasuredWindow) Cell { return text(LimitWords[maybe.Text(w.LeadingLimit)]) }},
		ofWindow.number("Running", "running", asIs),
		ofWindow.number("Waiting", "waiting", asIs),
		ofWindow.number("KV peak (%)", "kv_usage_max", toPercent),
		ofWindow.number("Cache hits (%)", "cache_hit_rate", toPercent),
		ofWindow.count("Preempted", "preemptions"),
		ofWindow.count("Failed", "server_failed_requests"),
		ofWindow.bounds("TTFT p50 (ms)", "ttft_p50_s", toMS),
		ofWindow.bounds("TTFT p99 (ms)", "ttft_p99_s", toMS),
		ofWindow.count("Output tokens", "server_output_tokens"),
		ofWindow.count("Servers − client", "output_tokens_diff"),
		ofWindow.count("Tolerance (±)", "output_tokens_tolerance"),
	})
	return t.unlessOnlyNames()
}

// Hosts has the energy of CPUs and whole nodes. It is nil if that was not measured.
func Hosts(r *run.Run) *Table {
	var columns []windowColumn
	for _, part := range []struct{ title, energy, perToken string }{
		{"CPUs", "cpu_energy_j", "cpu_joules_per_output_token"},
		{"GPUs and CPUs", "", "gpu_and_cpu_joules_per_output_token"},
		{"Whole nodes", "node_energy_j", "node_joules_per_output_token"},
	} {
		if part.energy != "" {
			columns = append(columns, ofWindow.bounded(part.title+" (J)", part.energy))
			columns = append(columns, ofWindow.bounds(part.title+" (J), bounds", part.energy, asIs))
		}
		columns = append(columns, ofWindow.bounded(part.title+", J per output token", part.perToken))
	}
	return buildByWindow("hosts", "CPU and node energy", r, columns).unlessOnlyNames()
}

func buildByWindow(id, name string, r *run.Run, columns []windowColumn) *Table {
	t := build(id, name, r.Windows, maxWindows, append([]windowColumn{windowName}, columns...))
	for place := range t.Rows {
		t.Rows[place].Invalid = !r.Windows[place].Valid
	}
	return t
}

func (t *Table) unlessOnlyNames() *Table {
	if len(t.Columns) < 2 {
		return nil
	}
	return t
}

// LimitWords say what each limit is.
var LimitWords = map[string]string{
	schema.LimitBatch:    "the batch size",
	schema.LimitKVCache:  "the KV cache",
	schema.LimitPrefill:  "prefill",
	schema.LimitTransfer: "the KV transfer",
	schema.LimitFrontend: "the frontend",
	schema.LimitPowerCap: "the power cap",
	schema.LimitWorker:   "one worker or GPU",
	schema.LimitClient:   "the client",
}

func startTime(w *run.MeasuredWindow) Cell {
	if w.StartNS == nil {
		return text("")
	}
	return text(reason.TimeOfDay(*w.StartNS))
}

func verdict(isValid bool) Cell {
	if isValid {
		return text("valid")
	}
	return text(schema.GradeInvalid).graded(schema.GradeInvalid)
}

// invalidity says in a word what a copy of a row would otherwise lose: that the servers' figures in it are invalid.
func invalidity(figures figure.Set) Cell {
	if slices.ContainsFunc([]string{"running", "server_output_tokens", "output_tokens"}, figures.IsInvalid) {
		return verdict(false)
	}
	return text("")
}

func metricsVerdict(w *run.MeasuredWindow) Cell {
	if reason.OnlyAbsence(w.MetricsReasons) {
		return text("")
	}
	return verdict(w.MetricsValid)
}

func energyGrade(w *run.MeasuredWindow) Cell {
	grade := maybe.Text(w.EnergyGrade)
	return text(grade).graded(grade)
}
