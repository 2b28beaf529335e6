package signals

import (
	"math"
	"strconv"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
)

// GPUSignal is what an exporter reports of a GPU.
type GPUSignal int

// The signals of a GPU.
const (
	EnergyMJ GPUSignal = iota // since the driver was loaded
	UtilizationPct
	ThrottleBits
	SMClockMHz
	TemperatureC
	PowerW
	PowerLimitW
	MemoryUsedMiB
	numGPUSignals
)

var gpuSignalOf = map[string]GPUSignal{
	engine.GPUEnergy:      EnergyMJ,
	engine.GPUUtilization: UtilizationPct,
	engine.GPUThrottle:    ThrottleBits,
	engine.GPUThrottleOld: ThrottleBits,
	engine.GPUSMClock:     SMClockMHz,
	engine.GPUTemperature: TemperatureC,
	engine.GPUPower:       PowerW,
	engine.GPUBoardPower:  PowerW,
	engine.GPUPowerLimit:  PowerLimitW,
	engine.GPUMemoryUsed:  MemoryUsedMiB,
}

// givesFigures reports whether a window's figures or warnings come from the signal.
func (s GPUSignal) givesFigures() bool {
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

	reader   *capture.Reader
	byUUID   map[string]*trackedGPU
	bySeries map[int32]gpuSeries

	scrapes int64
	points  []GPUPoint // those of the current scrape
}

type trackedGPU struct {
	reported bool
	// lastNS dates each signal's last reading. Other labels may make several series of one, and the first counts.
	lastNS [numGPUSignals]int64

	scrape int64 // the number of the last one that had the GPU
	point  int   // its place among that scrape's points
}

type gpuSeries struct {
	GPU
	tracked *trackedGPU // nil if the series is no signal
	metric  string
	signal  GPUSignal
}

// NewGPUTracker returns a GPUTracker of the scrapes that reader gives.
func NewGPUTracker(reader *capture.Reader) *GPUTracker {
	return &GPUTracker{reader: reader, byUUID: map[string]*trackedGPU{}, bySeries: map[int32]gpuSeries{}}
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

	for i, id := range s.Series {
		series := t.series(id)
		if series.tracked == nil {
			continue
		}
		point := t.point(series, midpointNS)

		lastNS := &series.tracked.lastNS[series.signal]
		if *lastNS != midpointNS && engine.IsReading(series.metric, max(s.Values[i], 0)) {
			*lastNS = midpointNS
			point.Values[series.signal] = s.Values[i]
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

func (t *GPUTracker) series(id int32) gpuSeries {
	series, known := t.bySeries[id]
	if !known {
		series = t.bind(t.reader.Series[id])
		t.bySeries[id] = series
	}
	return series
}

func (t *GPUTracker) bind(s capture.Series) gpuSeries {
	signal, isSignal := gpuSignalOf[s.Name()]
	if !isSignal {
		return gpuSeries{}
	}
	labels := s.Labels()
	uuid := labels.Get("UUID")
	index, err := strconv.Atoi(labels.Get("gpu"))
	if err != nil || uuid == "" {
		return gpuSeries{}
	}

	if t.byUUID[uuid] == nil {
		t.byUUID[uuid] = &trackedGPU{}
	}
	series := gpuSeries{
		GPU:     GPU{Host: s.Endpoint.Host, Index: index, UUID: uuid},
		tracked: t.byUUID[uuid],
		metric:  s.Name(),
		signal:  signal,
	}
	if signal.givesFigures() && !series.tracked.reported {
		series.tracked.reported = true
		t.Reported = append(t.Reported, series.GPU)
	}
	return series
}
