package tables

import (
	"math"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Requests writes requests.parquet, window by window.
type Requests struct {
	*Table[schema.RequestRow]
	runID   string
	servers *stats.Servers
}

// NewRequests stages the table. It follows servers.Finish.
func NewRequests(out *Output, servers *stats.Servers) (*Requests, error) {
	table, err := NewTable[schema.RequestRow](out, schema.RequestsTable)
	return &Requests{Table: table, runID: out.RunID, servers: servers}, err
}

// AddWindow appends the requests of one window.
func (t *Requests) AddWindow(w *window.Window, requests []client.Request) error {
	stateAt := t.servers.StateIn(w)
	for i, request := range requests {
		row := requestRow(request)
		row.RunID = t.runID
		row.InWindow = w.InWindow
		row.Index = int64(i)

		if row.StartNS = w.RequestStartNS(request); row.StartNS != nil {
			state := stateAt(*row.StartNS)
			row.Running = maybe.Ptr(state.Running)
			row.Waiting = maybe.Ptr(state.Waiting)
			row.KVUsage = maybe.Ptr(state.KVUsage)
		}
		if err := t.Add(row); err != nil {
			return err
		}
	}
	return nil
}

func requestRow(r client.Request) schema.RequestRow {
	row := schema.RequestRow{
		TTFTS:        maybe.Ptr(r.FirstTokenS),
		TPOTS:        maybe.Ptr(r.PerTokenS),
		E2ES:         maybe.Ptr(r.EndToEndS),
		MaxITLS:      maybe.Ptr(r.LongestGapS),
		InputTokens:  tokenCount(r.InputTokens),
		OutputTokens: tokenCount(r.OutputTokens),
		OK:           r.OK,
	}
	if !r.OK {
		row.Error = &r.Error
	}
	return row
}

func tokenCount(tokens float64) *int64 {
	if !(tokens >= 0 && tokens <= math.MaxInt32) {
		return nil
	}
	return new(int64(tokens))
}
