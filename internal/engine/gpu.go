package engine

// Names of the GPU metrics, as dcgm-exporter and srt-dcgm serve them.
const (
	GPUPower       = "DCGM_FI_DEV_POWER_USAGE"              // W
	GPUBoardPower  = "DCGM_FI_DEV_BOARD_POWER_WATTS"        // the same field, from DCGM 4.6
	GPUEnergy      = "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION" // mJ since the driver loaded
	GPUUtilization = "DCGM_FI_DEV_GPU_UTIL"                 // 0 to 100
	GPUSMClock     = "DCGM_FI_DEV_SM_CLOCK"                 // MHz
	GPUTemperature = "DCGM_FI_DEV_GPU_TEMP"                 // °C
	GPUMemoryUsed  = "DCGM_FI_DEV_FB_USED"                  // MiB
	GPUPowerLimit  = "DCGM_FI_DEV_ENFORCED_POWER_LIMIT"     // W
	GPUThrottle    = "DCGM_FI_DEV_CLOCKS_EVENT_REASONS"     // bits
	GPUThrottleOld = "DCGM_FI_DEV_CLOCK_THROTTLE_REASONS"

	// AgentInfo is in srt-dcgm's bodies, with the labels source and version.
	AgentInfo = "srt_dcgm_info"
)

// Sources of srt-dcgm.
const (
	SourceDCGM = "dcgm"
	SourceNVML = "nvml"
)

// throttleReasons names the bits of GPUThrottle that slow a busy GPU down. Bit 0x1 is only idleness.
var throttleReasons = []struct {
	Bits uint64
	Name string
}{{0x4, "the power cap"}, {0x8, "a hardware slowdown"}, {0x20 | 0x40, "heat"}, {0x80, "the power brake"}}

// ThrottledBy names what slowed a GPU down, by the bits of GPUThrottle.
func ThrottledBy(bits uint64) (names []string) {
	for _, r := range throttleReasons {
		if bits&r.Bits != 0 {
			names = append(names, r.Name)
		}
	}
	return names
}

// IsReading reports whether a GPU metric's value is one, and not negative,
// non-finite, or one of DCGM's blanks: 2^47 and up, or in 32-bit fields 0x7ffffff0 and up.
func IsReading(metric string, value float64) bool {
	blank := float64(0x7ffffff0)
	if metric == GPUEnergy { // passes that in an hour
		blank = 1 << 47
	}
	return value >= 0 && value < blank
}
