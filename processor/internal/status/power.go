package status

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// freshFor is how long a GPU's reading stands for its power now: the contract's longest gap, and a request that is tried again.
const freshFor = 5 * time.Second

type gpuKey struct {
	host  string
	index int
}

type reading struct {
	ns    int64
	watts float64
}

// power is the last reading of each GPU.
type power struct {
	manifest *schema.Manifest // nil if there is none that can be read
	segments []*segment       // of raw_dcgm, if the package had no reading
	readings map[gpuKey]reading
	newestNS int64
}

func (p *power) add(gpu gpuKey, r reading) {
	if r.ns > p.readings[gpu].ns {
		p.readings[gpu] = r
	}
	p.newestNS = max(p.newestNS, r.ns)
}

// endedAfter reports whether the package is final, and was not yet so at a time.
func (p *power) endedAfter(ns int64) bool {
	m := p.manifest
	return m != nil && m.StoppedUnix != nil && m.Final() && schema.Nanoseconds(*m.StoppedUnix) >= ns
}

// freshFor follows a collector that polls less often than ours.
func (p *power) freshFor() time.Duration {
	if p.manifest == nil {
		return freshFor
	}
	return max(freshFor, missedIntervals*boundedDuration(p.manifest.IntervalS))
}

func (l *look) powerPath(name string) string { return filepath.Join(l.dir, schema.PowerDir, name) }

func (l *look) hasPowerPackage() bool { return modifiedNS(l.powerPath(schema.SamplesFile)) != 0 }

func (l *look) readPower(ctx context.Context, files []schema.Segment) error {
	l.power.readings = map[gpuKey]reading{}
	l.readManifest()
	l.readSamples()
	if len(l.power.readings) > 0 {
		return nil
	}

	for _, file := range files {
		if file.Stream != schema.StreamGPU {
			continue
		}
		if err := l.readExporters(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func (l *look) readManifest() {
	var manifest schema.Manifest
	data, err := schema.ReadText(l.powerPath(schema.ManifestFile))
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}

	if err == nil {
		l.power.manifest = &manifest
	} else if !errors.Is(err, fs.ErrNotExist) {
		l.warnf("power/%s is unreadable: %v", schema.ManifestFile, err)
	}
}

func (l *look) readExporters(ctx context.Context, file schema.Segment) error {
	seg, _, err := l.readSegment(ctx, file)
	if err != nil {
		return err
	}
	l.power.segments = append(l.power.segments, seg)
	l.power.newestNS = max(l.power.newestNS, seg.newestNS)

	tracker := signals.NewGPUTracker()
	for _, h := range seg.histories {
		for _, scrape := range h.scrapes {
			for _, p := range tracker.Add(scrape) {
				if watts := p.Values[signals.PowerW]; watts >= 0 {
					l.power.add(gpuKey{p.Host, p.Index}, reading{p.MidpointNS, watts})
				}
			}
		}
	}
	seg.histories = nil
	return nil
}

func (l *look) addPower(status *schema.Status, a attempt) {
	status.NoExporter = !l.recordsExporter(a)
	status.SilentGPUNodes = []string{}
	gpus := l.measuredGPUs(a)
	status.GPUs = len(gpus)
	if len(gpus) == 0 || slices.ContainsFunc(l.power.segments, func(s *segment) bool { return s.isUnread(a) }) {
		return
	}

	presentNS := l.powerPresentNS(a)
	var totalW float64
	for _, gpu := range gpus {
		r, found := l.power.readings[gpu]
		if !found || between(r.ns, presentNS) > l.power.freshFor() {
			r.watts = maybe.Unknown
			status.SilentGPUNodes = append(status.SilentGPUNodes, gpu.host)
		}
		totalW += r.watts
	}

	status.SilentGPUNodes = slices.Compact(status.SilentGPUNodes)
	status.TotalGPUPowerW = maybe.Ptr(totalW)
}

// recordsExporter reports whether the attempt asks any exporter for power, whether or not one has answered.
func (l *look) recordsExporter(a attempt) bool {
	isExporter := func(t schema.Target) bool { return t.Role == schema.RoleGPU }
	plansOne := func(s *sidecar) bool { return slices.ContainsFunc(s.Plan.Targets, isExporter) }
	isUnread := func(s *segment) bool { return s.isUnread(a) }
	return l.measuresPower(a) || slices.ContainsFunc(a.sidecars, plansOne) || slices.ContainsFunc(l.power.segments, isUnread)
}

// measuredGPUs returns, in order, those that the package expects, else those planned, else those seen.
func (l *look) measuredGPUs(a attempt) []gpuKey {
	if !l.measuresPower(a) {
		return nil
	}

	var gpus []gpuKey
	if l.power.manifest != nil {
		for _, d := range l.power.manifest.ExpectedDevices {
			gpus = append(gpus, gpuKey{d.Host, d.Index})
		}
	}
	if len(gpus) == 0 {
		for _, s := range a.sidecars {
			for _, g := range s.Plan.GPUs {
				gpus = append(gpus, gpuKey{g.Host, g.Index})
			}
		}
	}
	if len(gpus) == 0 {
		gpus = slices.Collect(maps.Keys(l.power.readings))
	}

	slices.SortFunc(gpus, func(a, b gpuKey) int { return cmp.Or(cmp.Compare(a.host, b.host), cmp.Compare(a.index, b.index)) })
	return slices.Compact(gpus)
}

// measuresPower is false if all that there is of power is an earlier attempt's.
func (l *look) measuresPower(a attempt) bool {
	lastNS := l.power.newestNS
	if m := l.power.manifest; m != nil {
		lastNS = max(lastNS, schema.Nanoseconds(m.StartedUnix))
	}
	return lastNS != 0 && lastNS >= a.sinceNS
}

// powerPresentNS is the time at which readings must be fresh.
func (l *look) powerPresentNS(a attempt) int64 {
	collector := a.sidecars[0]
	if i := slices.IndexFunc(a.sidecars, l.mayCollectPower); i >= 0 {
		collector = a.sidecars[i]
	}

	presentNS := l.presentNS(collector)
	if collector.state != schema.CaptureRunning {
		presentNS -= int64(usualTimeout) // its last request to a server may have outlasted the last readings
	}
	return max(presentNS, l.power.newestNS)
}
