package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/load"
	"srtscope/processor/internal/report/timeline"
	"srtscope/schema"
)

// gapAfter is in intervals: one missed scrape shows as a gap.
const gapAfter = 1.6

// plotted lists the charts of each role.
var plotted = []struct {
	title string
	value func(schema.SignalRow) float64
}{
	{"Output tokens/s", func(r schema.SignalRow) float64 { return maybe.Of(r.OutputTokens) / maybe.Of(r.IntervalS) }},
	{"Prompt tokens/s", func(r schema.SignalRow) float64 { return maybe.Of(r.PromptTokens) / maybe.Of(r.IntervalS) }},
	{"Running requests", func(r schema.SignalRow) float64 { return maybe.Of(r.Running) }},
	{"Waiting requests", func(r schema.SignalRow) float64 { return maybe.Of(r.Waiting) }},
	{"KV cache used, fullest engine (%)", func(r schema.SignalRow) float64 { return 100 * maybe.Of(r.KVUsageMax) }},
}

const powerTitle = "Power per GPU (W)"

// Timelines gathers the lines of the report.
type Timelines struct {
	grid    *timeline.Grid
	startNS int64
	tracker *load.Tracker
	servers [][]*timeline.Line // by number, then as plotted
	power   map[string]*timeline.Line
}

// NewTimelines takes the power readings at once. The signals follow through Add.
func NewTimelines(summary *schema.Summary, tracker *load.Tracker, fleet []energy.GPU) *Timelines {
	start, end, intervalS := int64(math.MaxInt64), int64(math.MinInt64), math.Inf(1)
	if summary.StartNS != nil {
		start, end = *summary.StartNS, *summary.EndNS
	}
	byWorker := map[string][]energy.GPU{}
	for _, g := range fleet {
		if len(g.Readings) > 0 {
			start, end, intervalS = min(start, schema.Nanoseconds(g.Readings[0].Unix)), max(end, schema.Nanoseconds(g.Readings[len(g.Readings)-1].Unix)), 1
			for _, worker := range g.Workers {
				byWorker[worker] = append(byWorker[worker], g)
			}
		}
	}
	for _, s := range tracker.Servers {
		intervalS = min(intervalS, tracker.IntervalS(s, start))
	}
	if start > end || !maybe.Known(intervalS) {
		start, end, intervalS = 0, 0, 1
	}
	t := &Timelines{
		grid:    timeline.NewGrid(start, end, intervalS, len(plotted)*len(tracker.Servers)+len(byWorker)),
		startNS: start, tracker: tracker, power: map[string]*timeline.Line{},
	}
	for range tracker.Servers {
		lines := make([]*timeline.Line, len(plotted))
		for i := range lines {
			lines[i] = t.grid.NewLine()
		}
		t.servers = append(t.servers, lines)
	}
	for worker, gpus := range byWorker {
		t.power[worker] = t.powerLine(gpus)
	}
	return t
}

// powerLine is the mean of a worker's GPUs, at the ticks that all of them have.
func (t *Timelines) powerLine(gpus []energy.GPU) *timeline.Line {
	type tick struct {
		unix, watts float64
		gpus        int
	}
	ticks := map[int32]tick{}
	for _, g := range gpus {
		for _, r := range g.Readings {
			ticks[r.Seq] = tick{r.Unix, ticks[r.Seq].watts + r.Watts, ticks[r.Seq].gpus + 1}
		}
	}
	line := t.grid.NewLine()
	for _, seq := range slices.Sorted(maps.Keys(ticks)) {
		if k := ticks[seq]; k.gpus == len(gpus) {
			line.Add(schema.Nanoseconds(k.unix), k.watts/float64(k.gpus), schema.MaxSampleGapS)
		}
	}
	return line
}

// Add takes one scrape's signals.
func (t *Timelines) Add(server *load.Server, row schema.SignalRow) {
	maxGapS := gapAfter * t.tracker.IntervalS(server, row.TimestampNS)
	for i, chart := range plotted {
		t.servers[server.Number][i].Add(row.TimestampNS, chart.value(row), maxGapS)
	}
}

// The types that report.js reads.
type (
	roleCharts struct {
		Role    string   `json:"role"`
		Workers []string `json:"workers"`
		Charts  []chart  `json:"charts"`
	}
	chart struct {
		Title string `json:"title"`
		Lines []line `json:"lines"`
	}
	line struct {
		Worker string          `json:"worker"`
		Label  string          `json:"label"`
		Values timeline.Values `json:"values"`
	}
)

func (t *Timelines) byRole() []roleCharts {
	roles := map[string]*roleCharts{}
	add := func(role string, index int, l line) {
		if l.Values == nil {
			return
		}
		if roles[role] == nil {
			roles[role] = &roleCharts{Role: role, Charts: make([]chart, len(plotted)+1)}
		}
		r, title := roles[role], powerTitle
		if index < len(plotted) {
			title = plotted[index].title
		}
		r.Workers, r.Charts[index] = append(r.Workers, l.Worker), chart{title, append(r.Charts[index].Lines, l)}
	}
	for _, s := range t.tracker.Servers {
		label := s.Worker
		if maybe.Of(s.Rank) > 0 {
			label += fmt.Sprintf(" rank %d", *s.Rank)
		}
		for i, l := range t.servers[s.Number] {
			add(s.Role, i, line{s.Worker, label, l.Values()})
		}
	}
	for _, worker := range slices.Sorted(maps.Keys(t.power)) {
		role, _, _ := strings.Cut(worker, "-")
		add(role, len(plotted), line{worker, worker, t.power[worker].Values()})
	}

	all := []roleCharts{}
	for _, role := range slices.SortedFunc(maps.Keys(roles), load.CompareRoles) {
		r := roles[role]
		slices.SortFunc(r.Workers, load.CompareWorkers)
		r.Workers, r.Charts = slices.Compact(r.Workers), slices.DeleteFunc(r.Charts, func(c chart) bool { return c.Lines == nil })
		all = append(all, *r)
	}
	return all
}
