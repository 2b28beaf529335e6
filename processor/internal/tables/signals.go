package tables

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Signals writes signals.parquet. Only the whole run tells which rows are in the
// total, so it keeps them in a scratch file until the end of the pass.
type Signals struct {
	out     *Output
	scratch *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

// keptPoint is one scrape in the scratch file.
type keptPoint struct {
	Server     int
	Superseded bool
	Point      signals.Point
}

// NewSignals prepares the table. Release must follow.
func NewSignals(out *Output) (*Signals, error) {
	scratch, err := out.Scratch("signals")
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewWriter(scratch)
	return &Signals{out: out, scratch: scratch, buffer: buffer, encoder: gob.NewEncoder(buffer)}, nil
}

// Add keeps the signals of one successful scrape.
func (t *Signals) Add(server *stats.Server, point signals.Point, superseded bool) error {
	return t.encoder.Encode(keptPoint{Server: server.Number, Superseded: superseded, Point: point})
}

// Write stages the table. It follows servers.Finish.
func (t *Signals) Write(servers *stats.Servers, windows *window.Index) error {
	if err := t.buffer.Flush(); err != nil {
		return err
	}
	if _, err := t.scratch.Seek(0, io.SeekStart); err != nil {
		return err
	}
	table, err := NewTable[schema.SignalRow](t.out, schema.SignalsTable)
	if err != nil {
		return err
	}

	decoder := gob.NewDecoder(t.scratch)
	for {
		var kept keptPoint
		err := decoder.Decode(&kept)
		if errors.Is(err, io.EOF) {
			return table.Close()
		}
		if err != nil {
			return err
		}

		row := signalRow(servers.All[kept.Server], kept)
		row.RunID = t.out.RunID
		row.InWindow = windows.At(row.TimestampNS)
		if err := table.Add(row); err != nil {
			return err
		}
	}
}

// Release closes the scratch file.
func (t *Signals) Release() { t.scratch.Close() }

func signalRow(server *stats.Server, kept keptPoint) schema.SignalRow {
	point := kept.Point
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
		InTotal:         server.InTotal && !kept.Superseded,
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
