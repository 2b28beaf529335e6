package tables

import (
	"srtscope/dcgm/audit"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Power writes power.parquet, by package, GPU and time.
type Power struct {
	runID   string
	table   *Table[run.PowerRow]
	windows *window.Index
}

// NewPower stages the table.
func NewPower(out *Output, windows *window.Index) (*Power, error) {
	table, err := NewTable[run.PowerRow](out, schema.PowerTable)
	if err != nil {
		return nil, err
	}
	return &Power{runID: out.RunID, table: table, windows: windows}, nil
}

// Add appends the readings of one package. fleet says who uses its devices.
func (t *Power) Add(devices []*audit.Device, fleet *energy.Finder) error {
	for _, device := range devices {
		gpu := fleet.In(energy.Slot{Host: device.Host, Index: device.Index})
		gpu.Device = device
		if err := t.AddGPU(gpu); err != nil {
			return err
		}
	}
	return nil
}

// AddGPU appends the readings of one GPU. Those of a log have no scrape_seq.
func (t *Power) AddGPU(gpu energy.GPU) error {
	row := run.PowerRow{PowerRow: schema.PowerRow{
		RunID:    t.runID,
		Hostname: gpu.Host,
		GPUIndex: int64(gpu.Index),
		Role:     gpu.Role(),
		Worker:   gpu.Worker(),
	}}

	for _, reading := range gpu.Readings {
		row.TimestampNS = schema.Nanoseconds(reading.Unix)
		row.GPUUUID = gpu.UUIDs[reading.UUID]
		row.InWindow = t.windows.At(row.TimestampNS)
		row.PowerW = reading.Watts
		if gpu.Logged == nil {
			row.ScrapeSeq = new(int64(reading.Seq))
		}
		if err := t.table.Add(row); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the table.
func (t *Power) Close() error { return t.table.Close() }
