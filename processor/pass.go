package processor

import (
	"cmp"
	"context"

	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/capture/targets"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/hostreadings"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/stats"
	"srtscope/processor/internal/tables"
	"srtscope/schema"
)

// pass reads a capture once, and hands each scrape to everything that needs it.
type pass struct {
	logs   *logDir
	reader *capture.Reader
	output *tables.Output

	targets    *targets.Counter
	servers    *stats.Servers
	series     *stats.Series
	gpuSignals *signals.GPUTracker
	gpus       *stats.GPUs
	hosts      *hostreadings.Readings
	// good counts each window's requests within the limits of --goodput, where they tell.
	good map[*window.Window]float64

	seriesByAttempt seriesByAttempt // if there are several
	gpusSeen        map[gpuInAttempt]bool
	gpuFinders      map[gpuFinderKey]*energy.Finder

	// The tables that grow with the capture.
	bySeries    *tables.BySeries
	scrapeTable *tables.Table[schema.ScrapeRow]
	gpuTable    *tables.GPUs
	signalTable *tables.Signals
}

// newPass stages the tables. If it succeeds, wait must follow.
func newPass(logs *logDir, output *tables.Output) (*pass, error) {
	scratch, err := output.Scratch()
	if err != nil {
		return nil, err
	}

	options := logs.scanOptions()
	options.Scratch = scratch
	reader := logs.capture.NewReader(options)
	p := &pass{
		logs:       logs,
		reader:     reader,
		output:     output,
		targets:    targets.NewCounter(reader, attempts.Plan(logs.attempts.Sidecars()).Targets),
		servers:    stats.NewServers(logs.capture, reader.Catalog, logs.index),
		series:     stats.NewSeries(logs.index, reader.Store),
		gpuSignals: signals.NewGPUTracker(),
		gpus:       stats.NewGPUs(logs.index),
		hosts:      hostreadings.New(),

		seriesByAttempt: seriesByAttempt{},
		gpusSeen:        map[gpuInAttempt]bool{},
		gpuFinders:      map[gpuFinderKey]*energy.Finder{},

		signalTable: tables.NewSignals(output, reader.Store),
	}

	if p.bySeries, err = tables.NewBySeries(output, reader.Catalog); err != nil {
		return nil, err
	}
	if p.scrapeTable, err = tables.NewTable[schema.ScrapeRow](output, schema.ScrapesTable); err != nil {
		return nil, err
	}
	if p.gpuTable, err = tables.NewGPUs(output); err != nil {
		return nil, err
	}
	return p, nil
}

// wait returns once the tables that are ended in the background are whole.
func (p *pass) wait() error {
	err := p.bySeries.Wait()
	if storeErr := p.reader.Store.Err(); storeErr != nil { // what was written from lost pages is wrong
		return storeErr
	}
	return err
}

func (p *pass) scan(ctx context.Context) error {
	if err := p.addLoggedGPUs(); err != nil {
		return err
	}
	if err := p.reader.Scan(ctx, p.add); err != nil {
		return err
	}

	p.servers.Finish(p.logs.gpuPlaces())
	p.series.Finish()
	return p.bySeries.StartEnding(ctx, p.series, p.servers)
}

func (p *pass) add(s *capture.Scrape) error {
	in := p.logs.index.At(s.TimestampNS)
	p.targets.Add(s)
	if len(p.logs.attempts) > 1 {
		p.seriesByAttempt.add(s, p.attemptOf(s), p.reader.Store)
	}

	restarted, err := p.addSignals(s, in)
	if err != nil {
		return err
	}
	p.series.Add(s, restarted)
	if err := p.bySeries.Add(s, in); err != nil {
		return err
	}
	return p.scrapeTable.Add(tables.ScrapeRow(p.logs.runID, s, in))
}

// attemptOf goes by the time of a scrape that is no known sidecar's.
func (p *pass) attemptOf(s *capture.Scrape) int {
	return cmp.Or(s.Attempt(), p.logs.attempts.At(s.TimestampNS).Number)
}

func (p *pass) addSignals(s *capture.Scrape, in schema.InWindow) (restarted bool, err error) {
	if s.Endpoint.Role == schema.RoleGPU {
		points := p.gpuSignals.Add(s)
		p.gpus.Add(points)
		for _, point := range points {
			p.gpusSeen[gpuInAttempt{point.UUID, p.attemptOf(s)}] = true
		}
		return false, p.gpuTable.Add(points, p.gpuFinderAt(s.TimestampNS), s.TimestampNS, in)
	}

	if s.Endpoint.Role == schema.RoleHost {
		p.hosts.Add(s)
		return false, nil
	}

	server, point := p.servers.Add(s)
	if s.Error != "" {
		return false, nil
	}
	p.signalTable.Add(server, s, point.Numbers)
	return point.Restarted, nil
}

// finishTables writes what only the whole run can tell, and ends the tables that the report reads.
func (p *pass) finishTables(r *run.Run) error {
	logs := p.logs
	if err := p.scrapeTable.Close(); err != nil {
		return err
	}
	if err := p.gpuTable.Close(); err != nil {
		return err
	}
	if err := p.signalTable.Write(p.servers, logs.index); err != nil {
		return err
	}
	if err := p.writePowerTable(); err != nil {
		return err
	}
	return tables.WriteRun(p.output, r)
}

func (p *pass) writePowerTable() error {
	table, err := tables.NewPower(p.output, p.logs.index)
	if err != nil {
		return err
	}
	if p.logs.log != nil {
		return p.logs.log.writeTo(table)
	}

	for _, pkg := range p.logs.packages {
		if err := table.Add(pkg.audit.Devices, energy.NewFinder(pkg.fleet)); err != nil {
			return err
		}
	}
	return table.Close()
}
