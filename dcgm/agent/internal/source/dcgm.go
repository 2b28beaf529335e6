package source

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/NVIDIA/go-dcgm/pkg/dcgm"

	"srtscope/internal/engine"
)

// dcgmMetrics names the fields, which all have their metric's unit.
var dcgmMetrics = map[dcgm.Short]string{
	dcgm.DCGM_FI_DEV_BOARD_POWER_WATTS:                engine.GPUPower,
	dcgm.DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION:         engine.GPUEnergy,
	dcgm.DCGM_FI_DEV_GPU_UTIL_RATIO:                   engine.GPUUtilization, // a new name for the same field: it is in percent
	dcgm.DCGM_FI_DEV_SM_CLOCK:                         engine.GPUSMClock,
	dcgm.DCGM_FI_DEV_GPU_TEMP_CELSIUS:                 engine.GPUTemperature,
	dcgm.DCGM_FI_DEV_FB_USED:                          engine.GPUMemoryUsed,
	dcgm.DCGM_FI_DEV_BOARD_POWER_LIMIT_ENFORCED_WATTS: engine.GPUPowerLimit,
	dcgm.DCGM_FI_DEV_CLOCKS_EVENT_REASONS:             engine.GPUThrottle,
	dcgm.DCGM_FI_DEV_MIG_MODE:                         MIGMode,
}

var (
	readingFields  = slices.Sorted(maps.Keys(dcgmMetrics))
	identityFields = []dcgm.Short{
		dcgm.DCGM_FI_DEV_GPU_UUID, dcgm.DCGM_FI_DEV_GPU_NAME, dcgm.DCGM_FI_DEV_PCI_BUS_ID,
		dcgm.DCGM_FI_SYSTEM_DRIVER_VERSION, dcgm.DCGM_FI_DEV_GPU_MINOR_NUMBER,
	}
)

type dcgmSource struct {
	ids  []int
	undo []func()

	gpus     dcgm.GroupHandle
	fields   dcgm.FieldHandle
	interval time.Duration
	// late has the GPUs that could not join the group at the start. Only the calls for a GPU touch its entry.
	late map[int]*lateGPU
}

type lateGPU struct{ inGroup bool }

// OpenDCGM starts an embedded host engine, or attaches to the one at hostEngine
// (HOST:PORT, or the path of its socket), and has it sample at interval.
func OpenDCGM(hostEngine string, interval time.Duration) (Source, error) {
	if err := loadDCGM(hostEngine == ""); err != nil {
		return nil, err
	}
	shutdown, err := initDCGM(hostEngine)
	if err != nil {
		return nil, fmt.Errorf("libdcgm: %w", err)
	}

	s := &dcgmSource{undo: []func(){shutdown}, interval: interval, late: map[int]*lateGPU{}}
	if err := s.watch(); err != nil {
		s.Close()
		return nil, fmt.Errorf("libdcgm: %w", err)
	}
	return s, nil
}

// loadDCGM makes sure that the library has every function that will be called.
func loadDCGM(embedded bool) error {
	const remedy = "install DCGM 4 (datacenter-gpu-manager-4), or put it on LD_LIBRARY_PATH"
	lib, err := openLibrary("libdcgm.so.4", remedy)
	if err != nil {
		return err
	}

	start, stop := "dcgmConnect_v2", "dcgmDisconnect"
	if embedded {
		start, stop = "dcgmStartEmbedded", "dcgmStopEmbedded"
	}
	return lib.need(remedy, start, stop, "errorString", "dcgmInit", "dcgmShutdown", "dcgmGetAllSupportedDevices",
		"dcgmGroupCreate", "dcgmGroupAddDevice", "dcgmGroupDestroy", "dcgmFieldGroupCreate", "dcgmFieldGroupDestroy",
		"dcgmWatchFields", "dcgmUnwatchFields", "dcgmUpdateAllFields", "dcgmGetLatestValuesForFields")
}

func initDCGM(hostEngine string) (shutdown func(), err error) {
	if hostEngine == "" {
		return dcgm.Init(dcgm.Embedded)
	}

	isSocket := "0"
	if strings.HasPrefix(hostEngine, "/") {
		isSocket = "1"
	}
	return dcgm.Init(dcgm.Standalone, hostEngine, isSocket)
}

// watch sets up the sampling. Undoing it can only fail if the host engine is gone, and the watches with it.
func (s *dcgmSource) watch() error {
	ids, err := dcgm.GetSupportedDevices()
	if err != nil || len(ids) == 0 {
		return err
	}

	name := fmt.Sprintf("srt-dcgm-%d", os.Getpid()) // a shared host engine refuses a name twice
	s.gpus, err = dcgm.CreateGroup(name)
	if err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = dcgm.DestroyGroup(s.gpus) })

	for _, id := range ids {
		s.ids = append(s.ids, int(id))
		if err := dcgm.AddToGroup(s.gpus, id); err != nil {
			s.late[int(id)] = &lateGPU{} // Identify tries again, and reports it
		}
	}

	s.fields, err = dcgm.FieldGroupCreate(name, slices.Concat(readingFields, identityFields))
	if err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = dcgm.FieldGroupDestroy(s.fields) })

	if err := s.watchGroup(); err != nil {
		return err
	}
	s.undo = append(s.undo, func() { _ = dcgm.UnwatchFields(s.fields, s.gpus) })
	return nil
}

// watchGroup has DCGM sample the GPUs that are in the group now.
func (s *dcgmSource) watchGroup() error {
	return dcgm.WatchFieldsWithGroupEx(s.fields, s.gpus, s.interval.Microseconds(), 0, 1)
}

// watchLate has DCGM sample a GPU that could not join the group at the start.
func (s *dcgmSource) watchLate(id int) error {
	gpu := s.late[id]
	if gpu == nil {
		return nil
	}

	if !gpu.inGroup {
		if err := dcgm.AddToGroup(s.gpus, uint(id)); err != nil {
			return err
		}
		gpu.inGroup = true
	}
	return s.watchGroup()
}

func (s *dcgmSource) IDs() []int { return s.ids }

func (s *dcgmSource) Identify(id int) (Identity, error) {
	if err := s.watchLate(id); err != nil {
		return Identity{}, err
	}
	values, err := dcgm.GetLatestValuesForFields(uint(id), identityFields)
	if err != nil {
		return Identity{}, err
	}

	text := func(i int) string {
		v := &values[i]
		if v.Status != dcgm.DCGM_ST_OK || v.FieldType != dcgm.DCGM_FT_STRING || strings.HasPrefix(v.String(), "<<<") { // a blank
			return ""
		}
		return v.String()
	}

	identity := Identity{UUID: text(0), Model: text(1), BusID: text(2), Driver: text(3)}
	if minor, ok := number(&values[4], ""); ok {
		identity.Minor = new(int(minor))
	}
	if identity.UUID == "" {
		return identity, errors.New("it has no UUID")
	}
	return identity, nil
}

func (s *dcgmSource) Read(id int) (map[string]Reading, error) {
	values, err := dcgm.GetLatestValuesForFields(uint(id), readingFields)
	if err != nil {
		return nil, err
	}

	now := time.Now()
	readings := map[string]Reading{}
	for i := range values {
		metric := dcgmMetrics[readingFields[i]]
		if value, ok := number(&values[i], metric); ok {
			// DCGM gives its last value for ever, so its own time says how old that is.
			age := max(0, now.Sub(time.UnixMicro(values[i].TS)))
			readings[metric] = Reading{value, now.Add(-age)}
		}
	}
	return readings, nil
}

func number(v *dcgm.FieldValue_v1, metric string) (value float64, ok bool) {
	switch v.FieldType {
	case dcgm.DCGM_FT_DOUBLE:
		value = v.Float64()
	case dcgm.DCGM_FT_INT64:
		value = float64(v.Int64())
	default:
		return 0, false
	}
	return value, v.Status == dcgm.DCGM_ST_OK && engine.IsReading(metric, value)
}

func (s *dcgmSource) Close() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}
