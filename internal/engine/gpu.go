package engine

// The names under which srt-dcgm serves its readings. They are dcgm-exporter's.
const (
	GPUPower       = "DCGM_FI_DEV_POWER_USAGE"
	GPUEnergy      = "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION"
	GPUUtilization = "DCGM_FI_DEV_GPU_UTIL"
	GPUSMClock     = "DCGM_FI_DEV_SM_CLOCK"
	GPUTemperature = "DCGM_FI_DEV_GPU_TEMP"
	GPUMemoryUsed  = "DCGM_FI_DEV_FB_USED"
	GPUPowerLimit  = "DCGM_FI_DEV_ENFORCED_POWER_LIMIT"
	GPUThrottle    = "DCGM_FI_DEV_CLOCKS_EVENT_REASONS"

	// AgentInfo is in srt-dcgm's bodies, with the labels source and version.
	AgentInfo = "srt_dcgm_info"
	// MIGProfileLabel is not empty on the series of a board that MIG has split.
	MIGProfileLabel = "GPU_I_PROFILE"
)

// Sources of srt-dcgm.
const (
	SourceDCGM = "dcgm"
	SourceNVML = "nvml"
)

// PowerAverageS is the trailing time over which NVIDIA's GPUs average their power, from Ampere on, except the A100.
const PowerAverageS = 1.0

// GPUSignal is what an exporter reports of a GPU, in the unit that its name says.
type GPUSignal int

// The signals of a GPU.
const (
	PowerW   GPUSignal = iota
	EnergyMJ           // since the driver was loaded
	UtilizationPct
	ThrottleBits
	SMClockMHz
	TemperatureC
	PowerLimitW
	MemoryUsedMiB
	NumGPUSignals
)

// GPUExporter is a program that serves the readings of a node's GPUs.
type GPUExporter struct {
	Name string
	// Metrics lists the names of each signal in order of preference.
	Metrics []GPUMetric
	// AnyPrefix means that its user may put any text before each name.
	AnyPrefix bool

	// Of each list of labels, the first that has a value counts.
	IndexLabels     []string
	IdentityLabels  []string
	MIGLabels       []string
	PartitionLabels []string
	CardLabels      []string // the same for all the GPUs of one card
	ModelLabels     []string
	// OwnLabels tell its series from other programs' of the same name.
	// A series with one of them is read even without an index or an identity.
	OwnLabels []string

	// TwoDieModels are cards whose even GPU reports the power of the next one too.
	TwoDieModels []string

	// CacheS is how old a reading may be, where its user cannot change that.
	CacheS float64
	// LeastW and MostW hold the power of any of its cards, at a time that the cache hides.
	LeastW, MostW float64
}

// GPUMetric is one name of a signal.
type GPUMetric struct {
	Signal GPUSignal
	Name   string
	Filter *Filter
	// A value times Times, over Over, is in the signal's unit. Either is 1 if it is left out.
	Times, Over float64
	// Blank is the least value that stands for no reading.
	Blank float64
	// ZeroIsBlank means that it reads 0 on a GPU that does not have it.
	ZeroIsBlank bool
}

// The blanks of fields by their width. DCGM's of 64 bits start at 2^47 for floats, and far above for integers.
const (
	blank16   = 0xffff
	blank32   = 0x7ffffff0
	blankDCGM = 1 << 47
	blank64   = 0x7ffffffffffffff0
)

// GPUExporters lists them all. Where a body has the power of several, the first counts.
var GPUExporters = []*GPUExporter{DCGMExporter, AMDExporter}

// DCGMExporter is NVIDIA's exporter, and srt-dcgm too.
var DCGMExporter = &GPUExporter{
	Name: "dcgm-exporter",
	Metrics: []GPUMetric{
		{Signal: PowerW, Name: GPUPower, Blank: blank32},
		{Signal: PowerW, Name: "DCGM_FI_DEV_BOARD_POWER_WATTS", Blank: blank32},
		{Signal: EnergyMJ, Name: GPUEnergy, Blank: blankDCGM},
		{Signal: EnergyMJ, Name: "DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", Times: 1000, Blank: blankDCGM},
		{Signal: UtilizationPct, Name: GPUUtilization, Blank: blank32},
		{Signal: UtilizationPct, Name: "DCGM_FI_DEV_GPU_UTIL_RATIO", Times: 100, Blank: blank32},
		{Signal: ThrottleBits, Name: GPUThrottle, Blank: blank32},
		{Signal: ThrottleBits, Name: "DCGM_FI_DEV_CLOCK_THROTTLE_REASONS", Blank: blank32},
		{Signal: SMClockMHz, Name: GPUSMClock, Blank: blank32},
		{Signal: SMClockMHz, Name: "DCGM_FI_DEV_SM_CLOCK_HERTZ", Over: 1e6, Blank: blankDCGM},
		{Signal: TemperatureC, Name: GPUTemperature, Blank: blank32},
		{Signal: TemperatureC, Name: "DCGM_FI_DEV_GPU_TEMP_CELSIUS", Blank: blank32},
		{Signal: PowerLimitW, Name: GPUPowerLimit, Blank: blank32},
		{Signal: PowerLimitW, Name: "DCGM_FI_DEV_BOARD_POWER_LIMIT_ENFORCED_WATTS", Blank: blank32},
		{Signal: PowerLimitW, Name: "DCGM_FI_DEV_POWER_MGMT_LIMIT", Blank: blank32},
		{Signal: PowerLimitW, Name: "DCGM_FI_DEV_BOARD_POWER_LIMIT_REQUESTED_WATTS", Blank: blank32},
		{Signal: MemoryUsedMiB, Name: GPUMemoryUsed, Blank: blank32},
		{Signal: MemoryUsedMiB, Name: "DCGM_FI_DEV_FB_USED_BYTES", Over: 1 << 20, Blank: blankDCGM},
	},
	IndexLabels:    []string{"gpu"},
	IdentityLabels: []string{"UUID"},
	MIGLabels:      []string{"GPU_I_ID", MIGProfileLabel},
	ModelLabels:    []string{"modelName"},
}

// AMDExporter is AMD's device-metrics-exporter. Its old versions have labels in upper case, and no index.
var AMDExporter = &GPUExporter{
	Name: "device-metrics-exporter",
	Metrics: []GPUMetric{
		{Signal: PowerW, Name: "gpu_package_power", Blank: blank16, ZeroIsBlank: true},
		{Signal: PowerW, Name: "gpu_average_package_power", Blank: blank16, ZeroIsBlank: true},
		{Signal: PowerW, Name: "gpu_power_usage", Blank: blank16, ZeroIsBlank: true},
		{Signal: EnergyMJ, Name: "gpu_energy_consumed", Over: 1000, Blank: blank64, ZeroIsBlank: true},
		{Signal: UtilizationPct, Name: "gpu_gfx_activity", Blank: blank16},
		{Signal: UtilizationPct, Name: "gpu_usage", Blank: blank16},
		{
			Signal: SMClockMHz, Name: "gpu_clock", Blank: blank16,
			Filter: &Filter{Label: "clock_type", Values: []string{"system", "GPU_CLOCK_TYPE_SYSTEM"}},
		},
		{Signal: TemperatureC, Name: "gpu_junction_temperature", Blank: blank16, ZeroIsBlank: true},
		{Signal: TemperatureC, Name: "gpu_edge_temperature", Blank: blank16, ZeroIsBlank: true},
		{Signal: MemoryUsedMiB, Name: "gpu_used_vram", Blank: blank32},
	},
	AnyPrefix: true,

	IndexLabels:     []string{"gpu_id", "GPU_ID"},
	IdentityLabels:  []string{"gpu_uuid", "GPU_UUID", "serial_number", "SERIAL_NUMBER"},
	PartitionLabels: []string{"gpu_partition_id"},
	CardLabels:      []string{"serial_number", "SERIAL_NUMBER"},
	ModelLabels:     []string{"card_series", "card_model"},
	OwnLabels:       []string{"gpu_id", "GPU_ID", "serial_number", "SERIAL_NUMBER", "GPU_UUID"},

	TwoDieModels: []string{"MI250"},

	CacheS: 15,
	LeastW: 10,
	MostW:  1500, // an MI355X is rated for 1,400 W
}
