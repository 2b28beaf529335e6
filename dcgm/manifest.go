package dcgm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"path/filepath"
	"slices"

	"srtscope/dcgm/internal/exporter"
	"srtscope/schema"
)

func newManifest(opts Options) schema.Manifest {
	benchmarkType := cmp.Or(opts.Plan.BenchmarkType, schema.DefaultBenchmarkType)
	m := schema.Manifest{
		Version:         schema.PowerVersion,
		Producer:        schema.Producer,
		ProducerVersion: opts.Program.Version,
		SourceMetric:    schema.PowerMetric,
		Unit:            schema.PowerUnit,
		PowerScope:      schema.PowerScope,
		TimestampSource: schema.ClockSource,
		JobID:           cmp.Or(opts.JobID, "none"),
		RunName:         cmp.Or(opts.Plan.Name, filepath.Base(opts.LogDir)),

		IntervalS:   Interval.Seconds(),
		TimeoutS:    opts.Timeout.Seconds(),
		Required:    opts.Required,
		StartedUnix: schema.Unix(opts.WallClock()),
		Status:      schema.StatusStarting,

		Exporter:        schema.Exporter{Image: exporter.External, Port: opts.Port, Command: exporter.External},
		ExpectedDevices: expectedDevices(opts.Plan.GPUs),
		ExpectedWindows: []schema.ExpectedWindow{},
		ReasonCodes:     []string{},

		// The evidence is claimed only once it has been audited.
		Evidence: schema.Evidence{
			ObservedDevices:   []schema.ObservedDevice{},
			WindowValidations: []schema.WindowValidation{},
			ArtifactErrors:    []schema.ArtifactError{},
		},
		Own: &schema.ManifestNotes{
			Program:         opts.Program,
			BenchmarkType:   benchmarkType,
			Sources:         map[string]string{},
			WindowsUnlisted: len(opts.Plan.Concurrencies) == 0,
		},
	}

	if opts.Program.Commit != "" {
		m.ProducerCommit = &opts.Program.Commit
	}
	for _, concurrency := range opts.Plan.Concurrencies {
		m.ExpectedWindows = append(m.ExpectedWindows, schema.ExpectedWindow{BenchmarkType: benchmarkType, Concurrency: concurrency})
	}
	return m
}

// expectedDevices lists each GPU once, by host and index.
func expectedDevices(gpus []schema.GPU) (devices []schema.ExpectedDevice) {
	sorted := slices.SortedStableFunc(slices.Values(gpus), func(a, b schema.GPU) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Index, b.Index))
	})

	for _, g := range sorted {
		if last := len(devices) - 1; last < 0 || devices[last].Host != g.Host || devices[last].Index != g.Index {
			devices = append(devices, schema.ExpectedDevice{Host: g.Host, Index: g.Index, Sought: soughtAs(g)})
		}
		d := &devices[len(devices)-1]
		d.Assignments = append(d.Assignments, schema.Assignment{Role: g.Role, Worker: g.WorkerIndex, Process: g.Process, HetGroup: g.HetGroup})
	}
	return devices
}

// snapshot returns a manifest that later answers do not change.
func (c *Collector) snapshot() schema.Manifest {
	c.mu.Lock()
	defer c.mu.Unlock()

	own := *c.manifest.Own
	own.Sources = maps.Clone(own.Sources)
	own.Details = slices.Clone(own.Details)

	m := c.manifest
	m.Own = &own
	m.ReasonCodes = slices.Clone(m.ReasonCodes)
	return m
}

// The note methods need c.mu.

// note records the first case of a reason.
func (c *Collector) note(code, message string) {
	m := &c.manifest
	if slices.Contains(m.ReasonCodes, code) {
		return
	}

	m.ReasonCodes = append(m.ReasonCodes, code)
	m.Own.Details = append(m.Own.Details, schema.Detail{Code: code, Message: message})
	c.writer.manifestChanged()
}

func (c *Collector) noteRequest(a Answer) {
	m := &c.manifest
	m.ScrapeCount = max(m.ScrapeCount, a.Tick+1)
	if m.MaxScrapeDurationS == nil || a.Duration.Seconds() > *m.MaxScrapeDurationS {
		m.MaxScrapeDurationS = new(a.Duration.Seconds())
	}
}

func (c *Collector) noteFailure(n *node, err error) {
	code := schema.EndpointHTTPError
	if errors.Is(err, context.DeadlineExceeded) {
		code = schema.EndpointTimeout
	}
	c.note(code, n.host+": "+err.Error())

	_, lookupFailed := errors.AsType[*net.DNSError](err)
	n.unresolved = lookupFailed && !n.answered
}

func (c *Collector) noteLate() {
	if !c.isReady() {
		c.note(schema.ExporterStartupTimeout, "no tick saw every GPU within "+c.opts.Wait.String())
	}
}
