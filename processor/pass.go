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
	sampleTable *tables.Samples
	scrapeTable *tables.Table[schema.ScrapeRow]
	gpuTable    *tables.GPUs
	signalTable *tables.Signals
	statsTable  *tables.Stats
}

// newPass stages the tables. If it succeeds, release must follow.
func newPass(logs *logDir, output *tables.Output) (p *pass, err error) {
	reader := logs.capture.NewReader(logs.scanOptions())
	p = &pass{
		logs:       logs,
		reader:     reader,
		output:     output,
		targets:    targets.NewCounter(reader, attempts.Plan(logs.attempts.Sidecars()).Targets),
		servers:    stats.NewServers(logs.capture, reader, logs.index),
		gpuSignals: signals.NewGPUTracker(reader),
		gpus:       stats.NewGPUs(logs.index),
		hosts:      hostreadings.New(reader),

		seriesByAttempt: seriesByAttempt{ids: map[int][]int32{}},
		gpusSeen:        map[gpuInAttempt]bool{},
		gpuFinders:      map[gpuFinderKey]*energy.Finder{},
	}

	if p.sampleTable, err = tables.NewSamples(output, reader); err != nil {
		return nil, err
	}
	if p.scrapeTable, err = tables.NewTable[schema.ScrapeRow](output, schema.ScrapesTable); err != nil {
		return nil, err
	}
	if p.gpuTable, err = tables.NewGPUs(output); err != nil {
		return nil, err
	}
	if p.signalTable, err = tables.NewSignals(output); err != nil {
		return nil, err
	}
	if p.statsTable, err = tables.NewStats(output); err != nil {
		p.signalTable.Release()
		return nil, err
	}
	p.series = stats.NewSeries(logs.index, p.statsTable.Add)
	return p, nil
}

func (p *pass) release() {
	p.sampleTable.Abort()
	p.signalTable.Release()
	p.statsTable.Release()
}

func (p *pass) scan(ctx context.Context) error {
	if err := p.addLoggedGPUs(); err != nil {
		return err
	}
	if err := p.reader.Scan(ctx, p.add); err != nil {
		return err
	}
	p.servers.Finish(p.logs.gpuPlaces())
	if err := p.series.Finish(); err != nil {
		return err
	}

	// The statistics and the last batch of samples are encoded during the stages that follow.
	p.statsTable.StartWriting(p.servers, p.reader.Series)
	return p.sampleTable.Flush()
}

func (p *pass) add(s *capture.Scrape) error {
	in := p.logs.index.At(s.TimestampNS)
	p.targets.Add(s)
	if len(p.logs.attempts) > 1 {
		p.seriesByAttempt.add(s, p.attemptOf(s))
	}

	restarted, err := p.addSignals(s, in)
	if err != nil {
		return err
	}
	if err := p.series.Add(s, restarted); err != nil {
		return err
	}
	if err := p.sampleTable.Add(s, in); err != nil {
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
	return point.Restarted, p.signalTable.Add(server, s, point)
}

// finishTables writes what only the whole run can tell, and ends every table.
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
	if err := tables.Write(p.output, schema.SeriesTable, tables.SeriesRows(logs.runID, p.reader.Series)); err != nil {
		return err
	}
	if err := p.writePowerTable(); err != nil {
		return err
	}
	if err := tables.WriteRun(p.output, r); err != nil {
		return err
	}
	if err := p.statsTable.Close(); err != nil {
		return err
	}
	return p.sampleTable.Close()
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
