package tables

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/paged"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Signals writes signals.parquet. Only the whole run tells which rows are in the total.
type Signals struct {
	out    *Output
	points *paged.Array[keptPoint]
}

// keptPoint is one scrape.
type keptPoint struct {
	signals.Numbers
	server     int
	attempt    int
	superseded bool
}

// NewSignals keeps the rows in store until Write.
func NewSignals(out *Output, store *paged.Store) *Signals {
	return &Signals{out: out, points: paged.NewArray[keptPoint](store)}
}

// Add keeps the signals of one successful scrape.
func (t *Signals) Add(server *stats.Server, s *capture.Scrape, point signals.Numbers) {
	t.points.Append(keptPoint{Numbers: point, server: server.Number, attempt: s.Attempt(), superseded: s.Superseded})
}

// Write stages the table. It follows servers.Finish.
func (t *Signals) Write(servers *stats.Servers, windows *window.Index) error {
	table, err := NewTable[schema.SignalRow](t.out, schema.SignalsTable)
	if err != nil {
		return err
	}

	for kept := range t.points.All() {
		server := servers.All[kept.server]
		row := signalRow(server, &kept.Numbers)
		row.InTotal = servers.InTotal(server, kept.attempt) && !kept.superseded
		row.RunID = t.out.RunID
		row.InWindow = windows.At(row.TimestampNS)
		if err := table.Add(row); err != nil {
			return err
		}
	}
	return table.Close()
}

func signalRow(server *stats.Server, point *signals.Numbers) schema.SignalRow {
	value := func(signal engine.Signal) *float64 { return maybe.Ptr(point.Values[signal]) }
	row := schema.SignalRow{
		TimestampNS:     point.TimestampNS,
		Role:            server.Role,
		Worker:          server.Worker,
		Rank:            server.Rank,
		Running:         value(engine.Running),
		Waiting:         value(engine.Waiting),
		KVUsage:         value(engine.KVUsage),
		KVUsageMax:      maybe.Ptr(point.KVUsageMax),
		TransferWaiting: value(engine.TransferWaiting),
		RouterQueue:     value(engine.RouterQueue),
	}

	if point.IntervalNS > 0 {
		row.IntervalS = new(float64(point.IntervalNS) / 1e9)
	}
	if point.Counts && !server.Interleaved {
		row.PromptTokens = value(engine.PromptTokens)
		row.CachedTokens = value(engine.CachedTokens)
		row.OutputTokens = value(engine.OutputTokens)
		row.Requests = value(engine.Requests)
		row.Preemptions = value(engine.Preemptions)
		row.Restarted = new(point.Restarted)
	}
	return row
}
