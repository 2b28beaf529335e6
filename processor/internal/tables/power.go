package tables

import (
	"srtscope/dcgm/audit"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// WritePower stages power.parquet, by GPU and time. fleet says who uses the devices.
func WritePower(out *Output, devices []*audit.Device, fleet energy.Fleet, windows *window.Index) error {
	table, err := NewTable[run.PowerRow](out, schema.PowerTable)
	if err != nil {
		return err
	}

	expected := fleet.BySlot()
	for _, device := range devices {
		gpu := expected[energy.Slot{Host: device.Host, Index: device.Index}]
		row := schema.PowerRow{
			RunID:    out.RunID,
			Hostname: device.Host,
			GPUIndex: int64(device.Index),
			Role:     gpu.Role(),
			Worker:   gpu.Worker(),
		}

		for _, reading := range device.Readings {
			row.TimestampNS = schema.Nanoseconds(reading.Unix)
			row.GPUUUID = device.UUIDs[reading.UUID]
			row.InWindow = windows.At(row.TimestampNS)
			row.PowerW = reading.Watts
			if err := table.Add(run.PowerRow{PowerRow: row, ScrapeSeq: new(int64(reading.Seq))}); err != nil {
				return err
			}
		}
	}
	return table.Close()
}
