package source

import (
	"fmt"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"srtscope/internal/engine"
)

// nvmlField is one way to read a metric. Of several, the first that works is used.
type nvmlField struct {
	metric, symbol string
	perUnit        float64 // NVML's units in one of the metric's
	read           func(nvml.Device) (float64, nvml.Return)
}

func float[T uint32 | uint64](value T, ret nvml.Return) (float64, nvml.Return) {
	return float64(value), ret
}

var nvmlFields = []nvmlField{
	{engine.GPUPower, "nvmlDeviceGetPowerUsage", 1000, func(d nvml.Device) (float64, nvml.Return) {
		return float(d.GetPowerUsage())
	}},
	{engine.GPUEnergy, "nvmlDeviceGetTotalEnergyConsumption", 1, func(d nvml.Device) (float64, nvml.Return) {
		return float(d.GetTotalEnergyConsumption())
	}},
	{engine.GPUUtilization, "nvmlDeviceGetUtilizationRates", 1, func(d nvml.Device) (float64, nvml.Return) {
		rates, ret := d.GetUtilizationRates()
		return float(rates.Gpu, ret)
	}},
	{engine.GPUSMClock, "nvmlDeviceGetClockInfo", 1, func(d nvml.Device) (float64, nvml.Return) {
		return float(d.GetClockInfo(nvml.CLOCK_SM))
	}},
	{engine.GPUTemperature, "nvmlDeviceGetTemperature", 1, func(d nvml.Device) (float64, nvml.Return) {
		return float(d.GetTemperature(nvml.TEMPERATURE_GPU))
	}},
	// Version 2 leaves out the driver's reserve, as DCGM does.
	{engine.GPUMemoryUsed, "nvmlDeviceGetMemoryInfo_v2", 1 << 20, func(d nvml.Device) (float64, nvml.Return) {
		memory, ret := d.GetMemoryInfo_v2()
		return float(memory.Used, ret)
	}},
	{engine.GPUMemoryUsed, "nvmlDeviceGetMemoryInfo", 1 << 20, func(d nvml.Device) (float64, nvml.Return) {
		memory, ret := d.GetMemoryInfo()
		return float(memory.Used, ret)
	}},
	{engine.GPUPowerLimit, "nvmlDeviceGetEnforcedPowerLimit", 1000, func(d nvml.Device) (float64, nvml.Return) {
		return float(d.GetEnforcedPowerLimit())
	}},
	{engine.GPUThrottle, "nvmlDeviceGetCurrentClocksEventReasons", 1, func(d nvml.Device) (float64, nvml.Return) {
		return float(d.GetCurrentClocksEventReasons())
	}},
	{engine.GPUThrottle, "nvmlDeviceGetCurrentClocksThrottleReasons", 1, func(d nvml.Device) (float64, nvml.Return) {
		return float(d.GetCurrentClocksThrottleReasons())
	}},
	{MIGMode, "nvmlDeviceGetMigMode", 1, func(d nvml.Device) (float64, nvml.Return) {
		current, _, ret := d.GetMigMode()
		return float64(current), ret
	}},
}

type nvmlSource struct {
	lib     library
	fields  []nvmlField
	devices []nvml.Device // each is set by Identify
}

// OpenNVML opens the driver's own library.
func OpenNVML() (Source, error) {
	lib, err := openLibrary("libnvidia-ml.so.1", "install the NVIDIA driver, or in a container ask for its utility capability")
	if err != nil {
		return nil, err
	}
	err = lib.need("upgrade the NVIDIA driver", "nvmlInit_v2", "nvmlShutdown", "nvmlErrorString",
		"nvmlDeviceGetCount_v2", "nvmlDeviceGetHandleByIndex_v2", "nvmlDeviceGetUUID", "nvmlDeviceGetPowerUsage")
	if err != nil {
		return nil, err
	}

	if ret := nvml.Init(); ret != nvml.SUCCESS {
		return nil, fmt.Errorf("libnvidia-ml: %w: check that nvidia-smi works on this node", ret)
	}
	count, ret := nvml.DeviceGetCount()
	if ret != nvml.SUCCESS {
		return nil, fmt.Errorf("libnvidia-ml: counting the GPUs: %w", ret)
	}

	s := &nvmlSource{lib: lib, devices: make([]nvml.Device, count)}
	for _, f := range nvmlFields {
		if lib.has(f.symbol) {
			s.fields = append(s.fields, f)
		}
	}
	return s, nil
}

func (s *nvmlSource) IDs() []int {
	ids := make([]int, len(s.devices))
	for i := range ids {
		ids[i] = i
	}
	return ids
}

func (s *nvmlSource) Identify(id int) (identity Identity, err error) {
	d, ret := nvml.DeviceGetHandleByIndex(id)
	if ret == nvml.SUCCESS {
		identity.UUID, ret = d.GetUUID()
	}
	if ret != nvml.SUCCESS {
		return identity, ret
	}
	s.devices[id] = d

	if s.lib.has("nvmlDeviceGetName") {
		identity.Model, _ = d.GetName() // "" on failure
	}
	if s.lib.has("nvmlSystemGetDriverVersion") {
		identity.Driver, _ = nvml.SystemGetDriverVersion()
	}
	if s.lib.has("nvmlDeviceGetPciInfo_v3") {
		pci, ret := d.GetPciInfo()
		if ret == nvml.ERROR_GPU_IS_LOST { // without its address, every GPU would be numbered by a guess
			return identity, ret
		}
		if ret == nvml.SUCCESS {
			identity.BusID = fmt.Sprintf("%08X:%02X:%02X.0", pci.Domain, pci.Bus, pci.Device)
		}
	}
	if s.lib.has("nvmlDeviceGetMinorNumber") {
		if minor, ret := d.GetMinorNumber(); ret == nvml.SUCCESS {
			identity.Minor = &minor
		}
	}
	return identity, nil
}

func (s *nvmlSource) Read(id int) (map[string]Reading, error) {
	readings := map[string]Reading{}
	for _, f := range s.fields {
		if _, done := readings[f.metric]; done {
			continue
		}

		at := time.Now()
		value, ret := f.read(s.devices[id])
		if ret == nvml.ERROR_GPU_IS_LOST {
			return nil, ret
		}
		value /= f.perUnit
		if ret == nvml.SUCCESS && engine.IsReading(f.metric, value) {
			readings[f.metric] = Reading{value, at}
		}
	}
	return readings, nil
}

func (s *nvmlSource) Close() { _ = nvml.Shutdown() } // the process is ending
