package report

import (
	"math"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// gapAfter is in intervals: one missed scrape shows as a gap.
const gapAfter = 1.6

// signalCharts lists the charts of each role, beside that of power.
var signalCharts = []struct {
	title string
	value func(schema.SignalRow) float64
}{
	{"Output tokens/s", func(r schema.SignalRow) float64 { return maybe.Of(r.OutputTokens) / maybe.Of(r.IntervalS) }},
	{"Prompt tokens/s", func(r schema.SignalRow) float64 { return maybe.Of(r.PromptTokens) / maybe.Of(r.IntervalS) }},
	{"Running requests", func(r schema.SignalRow) float64 { return maybe.Of(r.Running) }},
	{"Waiting requests", func(r schema.SignalRow) float64 { return maybe.Of(r.Waiting) }},
	{"KV cache used, fullest engine (%)", func(r schema.SignalRow) float64 { return 100 * maybe.Of(r.KVUsageMax) }},
}

// timelines is the lines of the report's charts.
type timelines struct {
	grid    *timeline.Grid
	startNS int64

	servers []run.Server
	signals [][]*timeline.Line        // by server, then as in signalCharts
	power   map[string]*timeline.Line // by worker
}

func readTimelines(r *run.Run) (*timelines, error) {
	inventory, err := r.TakeInventory()
	if err != nil {
		return nil, err
	}

	t := newTimelines(r.Summary, inventory)
	if err := t.readSignals(r); err != nil {
		return nil, err
	}
	if err := t.readPower(r, inventory.GPUs); err != nil {
		return nil, err
	}
	return t, nil
}

func newTimelines(summary *schema.Summary, inventory *run.Inventory) *timelines {
	startNS, endNS := span(summary, inventory.GPUs)

	intervalS := math.Inf(1)
	if len(inventory.GPUs) > 0 {
		intervalS = 1
	}
	for _, server := range inventory.Servers {
		intervalS = min(intervalS, server.IntervalS(startNS))
	}

	if nothingToDraw := startNS > endNS || !maybe.Known(intervalS); nothingToDraw {
		startNS, endNS = 0, 0
		intervalS = 1
	}

	lines := len(signalCharts)*len(inventory.Servers) + len(gpusByWorker(inventory.GPUs))
	return &timelines{
		grid:    timeline.NewGrid(startNS, endNS, intervalS, lines),
		startNS: startNS,
		servers: inventory.Servers,
		power:   map[string]*timeline.Line{},
	}
}

// span returns the time of all scrapes and power readings. Without any, it ends before it starts.
func span(summary *schema.Summary, gpus []run.GPU) (startNS, endNS int64) {
	startNS, endNS = math.MaxInt64, math.MinInt64
	if summary.StartNS != nil && summary.EndNS != nil {
		startNS, endNS = *summary.StartNS, *summary.EndNS
	}

	for _, gpu := range gpus {
		startNS = min(startNS, gpu.FirstNS)
		endNS = max(endNS, gpu.LastNS)
	}
	return startNS, endNS
}

func (t *timelines) readSignals(r *run.Run) error {
	t.signals = make([][]*timeline.Line, len(t.servers))
	for server := range t.servers {
		for range signalCharts {
			t.signals[server] = append(t.signals[server], t.grid.NewLine())
		}
	}

	return r.EachSignalRow(t.servers, func(server int, row schema.SignalRow) {
		maxGapS := gapAfter * t.servers[server].IntervalS(row.TimestampNS)
		for i, chart := range signalCharts {
			t.signals[server][i].Add(row.TimestampNS, chart.value(row), maxGapS)
		}
	})
}
