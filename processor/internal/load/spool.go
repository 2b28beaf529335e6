package load

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// Spool keeps the signals on disk until the end of the pass, when in_total is known.
type Spool struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

type spooled struct {
	Server     int
	Superseded bool
	Point      signals.Point
}

// NewSpool returns a Spool in an empty file.
func NewSpool(file *os.File) *Spool {
	buffer := bufio.NewWriter(file)
	return &Spool{file, buffer, gob.NewEncoder(buffer)}
}

// Add keeps the signals of one scrape.
func (s *Spool) Add(server *Server, p signals.Point, superseded bool) error {
	return s.encoder.Encode(spooled{server.Number, superseded, p})
}

// Replay follows t.Finish. It gives each scrape's row of signals.parquet, in order.
func (s *Spool) Replay(t *Tracker, visit func(server *Server, row schema.SignalRow, superseded bool) error) error {
	if err := s.buffer.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	for decoder := gob.NewDecoder(s.file); ; {
		var next spooled
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		server := t.Servers[next.Server]
		row := signalRow(server, next.Point)
		row.InWindow, row.InTotal = t.sweep.At(row.TimestampNS), server.InTotal && !next.Superseded
		if err := visit(server, row, next.Superseded); err != nil {
			return err
		}
	}
}

func signalRow(s *Server, p signals.Point) schema.SignalRow {
	get := func(signal engine.Signal) *float64 { return maybe.Ptr(p.Values[signal]) }
	row := schema.SignalRow{
		TimestampNS: p.TimestampNS, Role: s.Role, Worker: s.Worker, Rank: s.Rank,
		Running: get(engine.Running), Waiting: get(engine.Waiting), KVUsage: get(engine.KVUsage), KVUsageMax: maybe.Ptr(p.KVUsageMax),
		TransferWaiting: get(engine.TransferWaiting), RouterQueue: get(engine.RouterQueue),
	}
	if p.IntervalNS > 0 {
		row.IntervalS = new(float64(p.IntervalNS) / 1e9)
	}
	if p.Counts && !s.Interleaved {
		row.PromptTokens, row.CachedTokens, row.OutputTokens = get(engine.PromptTokens), get(engine.CachedTokens), get(engine.OutputTokens)
		row.Requests, row.Preemptions, row.Restarted = get(engine.Requests), get(engine.Preemptions), new(p.Restarted)
	}
	return row
}
