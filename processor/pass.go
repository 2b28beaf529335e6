package processor

import (
	"cmp"
	"os"
	"slices"

	"srtscope/processor/internal/answer"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/targets"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/gpus"
	"srtscope/processor/internal/load"
	"srtscope/processor/internal/report"
	"srtscope/processor/internal/tables"
	"srtscope/schema"
)

// pass hands each scrape of a run to everything that needs it, and writes the tables.
type pass struct {
	*run
	reader *capture.Reader
	output *tables.Output

	tally *targets.Counter
	load  *load.Tracker
	gpus  *gpus.Tracker

	samples   *tables.Samples
	scrapes   *tables.Table[schema.ScrapeRow]
	spool     *load.Spool
	spoolFile *os.File
}

func newPass(r *run, output *tables.Output) (p *pass, err error) {
	reader := r.dir.NewReader(r.scanOptions())
	p = &pass{
		run: r, reader: reader, output: output,
		tally: targets.NewCounter(reader, r.dir.Planned()), load: load.NewTracker(r.dir, reader, r.sweep), gpus: gpus.NewTracker(reader, r.sweep),
	}
	if p.samples, err = tables.NewSamples(output, reader); err != nil {
		return nil, err
	}
	if p.scrapes, err = tables.NewTable[schema.ScrapeRow](output, schema.ScrapesTable); err != nil {
		return nil, err
	}
	if p.spoolFile, err = output.Scratch("spool"); err != nil {
		return nil, err
	}
	p.spool = load.NewSpool(p.spoolFile)
	return p, nil
}

func (p *pass) close() {
	p.samples.Abort()
	p.spoolFile.Close()
}

func (p *pass) add(s *capture.Scrape) error {
	p.tally.Add(s)
	if s.Endpoint.Role == schema.RoleGPU {
		p.gpus.Add(s)
	} else if server, point := p.load.Add(s); s.Error == "" {
		if err := p.spool.Add(server, point, s.Superseded); err != nil {
			return err
		}
	}
	window := p.sweep.At(s.TimestampNS)
	return cmp.Or(p.samples.Add(s, window), p.scrapes.Add(tables.ScrapeRow(p.id, s, window)))
}

func (p *pass) writeSignals(timelines *report.Timelines) error {
	table, err := tables.NewTable[schema.SignalRow](p.output, schema.SignalsTable)
	if err != nil {
		return err
	}
	err = p.spool.Replay(p.load, func(server *load.Server, row schema.SignalRow, superseded bool) error {
		if row.RunID = p.id; !superseded {
			timelines.Add(server, row)
		}
		return table.Add(row)
	})
	return cmp.Or(err, table.Close())
}

func (p *pass) writeTables(windows []answer.Window) error {
	var rows []schema.WindowRow
	var workers []schema.WorkerRow
	for _, w := range windows {
		rows, workers = append(rows, w.WindowRow), append(workers, w.Workers...)
	}
	return cmp.Or(
		p.scrapes.Close(),
		tables.Write(p.output, schema.SeriesTable, tables.SeriesRows(p.id, p.reader.Series)),
		tables.Write(p.output, schema.PowerTable, energy.Rows(p.id, p.audit, p.sweep)),
		tables.Write(p.output, schema.WorkersTable, slices.Values(workers)),
		tables.Write(p.output, schema.WindowsTable, slices.Values(rows)),
	)
}
