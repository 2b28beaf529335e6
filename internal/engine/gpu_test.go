package engine

import (
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestUnitsAndBlanksOfGPUMetrics(t *testing.T) {
	const none = -1
	for _, c := range []struct {
		name        string
		value, want float64
	}{
		{"DCGM_FI_DEV_GPU_UTIL_RATIO", 0.5, 50},
		{"DCGM_FI_DEV_GPU_UTIL_RATIO", 1 << 47, none},
		{"DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", 3e9, 3e12},
		{"DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", 0x7ffffffffffffff0, none},
		{"DCGM_FI_DEV_SM_CLOCK_HERTZ", 2.52e9, 2520},
		{"DCGM_FI_DEV_SM_CLOCK_HERTZ", 0x7ffffff0 * 1e6, none},
		{"DCGM_FI_DEV_SM_CLOCK", 0x7ffffff0, none},
		{"DCGM_FI_DEV_FB_USED_BYTES", 80 << 30, 81920},
		{"DCGM_FI_DEV_FB_USED_BYTES", 0, 0},
		{"DCGM_FI_DEV_POWER_USAGE", math.NaN(), none},
		{"amd_gpu_energy_consumed", 1.4e17, 1.4e14},
		{"gpu_energy_consumed", math.MaxUint64, none},
		{"site:gpu_package_power", 0, none},
		{"gpu_package_power", 65535, none},
	} {
		name, known := FindGPUName(c.name)
		require.True(t, known, c.name)
		got, isReading := name.Read(c.value)
		if !isReading {
			got = none
		}
		assert.Equal(t, c.want, got, "%s %g", c.name, c.value)
	}
}

func TestNoGPUMetricHidesAnother(t *testing.T) {
	for _, exporter := range GPUExporters {
		for rank, metric := range exporter.Metrics {
			name, _ := FindGPUName(metric.Name)
			assert.Same(t, &exporter.Metrics[rank], name.GPUMetric, metric.Name)
			assert.Positive(t, metric.Blank, metric.Name)
		}
	}
}

func TestEveryClockReasonOfNVMLHasAName(t *testing.T) {
	module, err := testkit.ModuleDir("github.com/NVIDIA/go-nvml")
	require.NoError(t, err)
	header := testkit.Read(t, filepath.Join(module, "pkg", "nvml", "nvml.h"))

	var defined, named uint64
	slowing := map[string][]string{}
	for _, match := range regexp.MustCompile(`#define nvmlClocks(?:Event|Throttle)Reason(\w+) +(0x\w+)LL`).FindAllStringSubmatch(header, -1) {
		bit, err := strconv.ParseUint(match[2], 0, 64)
		require.NoError(t, err)
		defined |= bit
		if names := ThrottledBy(bit); names != nil {
			slowing[match[1]] = names
		}
	}
	for _, reason := range clockReasons {
		named |= reason.bits
	}

	assert.Equal(t, defined, named)
	assert.Equal(t, map[string][]string{
		"SwPowerCap":           {"the power cap"},
		"HwSlowdown":           {"a hardware slowdown"},
		"SwThermalSlowdown":    {"heat"},
		"HwThermalSlowdown":    {"heat"},
		"HwPowerBrakeSlowdown": {"the power brake"},
		"BoardLimit":           {"the board limit"},
		"Reliability":          {"the reliability limit"},
	}, slowing)
}
