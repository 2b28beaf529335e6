package signals

import (
	"math"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
)

// GPUSignal is what an exporter reports of a GPU.
type GPUSignal = engine.GPUSignal

// The signals of a GPU.
const (
	PowerW         = engine.PowerW
	EnergyMJ       = engine.EnergyMJ
	UtilizationPct = engine.UtilizationPct
	ThrottleBits   = engine.ThrottleBits
	SMClockMHz     = engine.SMClockMHz
	TemperatureC   = engine.TemperatureC
	PowerLimitW    = engine.PowerLimitW
	MemoryUsedMiB  = engine.MemoryUsedMiB

	numGPUSignals = engine.NumGPUSignals
)

// givesFigures reports whether a window's figures or warnings come from the signal.
func givesFigures(s GPUSignal) bool {
	return s == EnergyMJ || s == UtilizationPct || s == ThrottleBits
}

// GPU is a GPU that an exporter reported.
type GPU struct {
	Host  string
	Index int
	UUID  string
}

// GPUPoint is one GPU in one scrape.
type GPUPoint struct {
	GPU
	// MidpointNS is the middle of the request, by which samples.csv dates power too.
	MidpointNS int64
	// DoubtS is half the request's duration, since the exporter answered at any time in it.
	DoubtS float64
	// Values is NaN where there is no reading. A negative one is kept, to be counted as impossible.
	Values [numGPUSignals]float64
}

// Utilization returns the reading, or NaN if there is none or it cannot be true.
func (p GPUPoint) Utilization() float64 {
	if percent := p.Values[UtilizationPct]; percent >= 0 && percent <= 100 {
		return percent
	}
	return maybe.Unknown
}

// Throttling returns the driver's reasons for the GPU's clock, and whether it gave any reading.
func (p GPUPoint) Throttling() (bits uint64, known bool) {
	value := p.Values[ThrottleBits]
	if math.IsNaN(value) {
		return 0, false
	}
	return uint64(max(value, 0)), true
}

// GPUTracker follows the exporters' series in one pass over a capture.
type GPUTracker struct {
	// Reported lists the GPUs that have an energy counter, a utilization or throttling.
	Reported []GPU
	// Models has the GPUs whose exporter names theirs.
	Models map[GPU]string

	byUUID   map[string]*trackedGPU
	bySeries map[int32]gpuSeries
	// unnumbered counts, by host, the GPUs that came without an index.
	unnumbered map[string]int

	scrapes int64
	points  []GPUPoint // those of the current scrape
}

type trackedGPU struct {
	reported bool
	index    int // for its series that have none
	// last is each signal's last reading. Of several at one time the preferred name counts, and then the first.
	last [numGPUSignals]struct {
		ns   int64
		rank int
	}

	scrape int64 // the number of the last one that had the GPU
	point  int   // its place among that scrape's points
}

type gpuSeries struct {
	GPU
	tracked *trackedGPU // nil if the series is no signal
	name    engine.GPUName
}

// NewGPUTracker returns a GPUTracker for the scrapes of one Catalog.
func NewGPUTracker() *GPUTracker {
	return &GPUTracker{
		Models:     map[GPU]string{},
		byUUID:     map[string]*trackedGPU{},
		bySeries:   map[int32]gpuSeries{},
		unnumbered: map[string]int{},
	}
}

// Add takes a scrape of an exporter, and returns a point for each of its GPUs.
// They are valid until the next call.
func (t *GPUTracker) Add(s *capture.Scrape) []GPUPoint {
	if s.Superseded {
		return nil
	}
	t.scrapes++
	t.points = t.points[:0]
	durationS := maybe.Or(maybe.Of(s.DurationS), 0)
	midpointNS := s.TimestampNS - int64(durationS*1e9/2)

	for i := range s.Values {
		series := t.series(s.Series(i))
		if series.tracked == nil {
			continue
		}
		point := t.point(series, midpointNS)
		point.DoubtS = durationS / 2

		last := &series.tracked.last[series.name.Signal]
		value, isReading := series.name.Read(s.Values[i])
		if isReading && (last.ns != midpointNS || series.name.Rank < last.rank) {
			last.ns = midpointNS
			last.rank = series.name.Rank
			point.Values[series.name.Signal] = value
		}
	}
	return t.points
}

// point returns the point of a series' GPU in the current scrape.
func (t *GPUTracker) point(series gpuSeries, midpointNS int64) *GPUPoint {
	gpu := series.tracked
	if gpu.scrape != t.scrapes {
		point := GPUPoint{GPU: series.GPU, MidpointNS: midpointNS}
		for signal := range point.Values {
			point.Values[signal] = maybe.Unknown
		}
		gpu.scrape = t.scrapes
		gpu.point = len(t.points)
		t.points = append(t.points, point)
	}
	return &t.points[gpu.point]
}

func (t *GPUTracker) series(of capture.Series) gpuSeries {
	series, known := t.bySeries[of.ID]
	if !known {
		series = t.bind(of)
		t.bySeries[of.ID] = series
	}
	return series
}

func (t *GPUTracker) bind(s capture.Series) gpuSeries {
	name, known := engine.FindGPUName(s.Name())
	if !known {
		return gpuSeries{}
	}
	labels, isSignal := name.Series(s.Labels())
	if !isSignal || !isOfOneGPU(labels) {
		return gpuSeries{}
	}

	gpu := GPU{Host: s.Endpoint.Host, Index: labels.Index, UUID: labels.Identity}
	if gpu.UUID == "" {
		gpu.UUID = engine.IdentityBySlot(gpu.Host, gpu.Index)
	}
	tracked := t.track(gpu)
	if gpu.Index == engine.NoIndex {
		gpu.Index = tracked.index
	}

	if labels.Model != "" {
		t.Models[gpu] = labels.Model
	}
	if givesFigures(name.Signal) && !tracked.reported {
		tracked.reported = true
		t.Reported = append(t.Reported, gpu)
	}
	return gpuSeries{GPU: gpu, tracked: tracked, name: name}
}

// isOfOneGPU reports whether a series says which GPU it is about, and that GPU has sensors of its own.
func isOfOneGPU(s engine.GPUSeries) bool {
	hasIndex := s.Index != engine.NoIndex
	hasIdentity := s.Identity != ""
	if s.Exporter.NeedsLabels() {
		return hasIndex && hasIdentity
	}
	return s.Partition == 0 && (hasIndex || hasIdentity)
}

// track numbers GPUs without an index in the order in which they come, as the collector does.
func (t *GPUTracker) track(gpu GPU) *trackedGPU {
	if tracked := t.byUUID[gpu.UUID]; tracked != nil {
		return tracked
	}

	tracked := &trackedGPU{index: gpu.Index}
	if gpu.Index == engine.NoIndex {
		tracked.index = t.unnumbered[gpu.Host]
		t.unnumbered[gpu.Host]++
	}
	t.byUUID[gpu.UUID] = tracked
	return tracked
}
