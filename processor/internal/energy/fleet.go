package energy

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// GPU is an expected GPU, with its readings, which may be none.
type GPU struct {
	*audit.Device
	Roles, Workers []string // of those that use it, each once
}

// UUID returns the GPU's first UUID, or "".
func (g GPU) UUID() string { return cmp.Or(g.UUIDs...) }

// Fleet returns the expected GPUs of a package.
func Fleet(report *audit.Report) (fleet []GPU) {
	if report.Manifest == nil {
		return nil
	}
	for _, e := range report.Manifest.ExpectedDevices {
		g := GPU{Device: cmp.Or(report.Device(e.Host, e.Index), &audit.Device{Host: e.Host, Index: e.Index})}
		for _, a := range e.Assignments {
			g.Roles, g.Workers = append(g.Roles, a.Role), append(g.Workers, fmt.Sprintf("%s-%d", a.Role, a.Worker))
		}
		g.Roles, g.Workers = slices.Compact(slices.Sorted(slices.Values(g.Roles))), slices.Compact(slices.Sorted(slices.Values(g.Workers)))
		fleet = append(fleet, g)
	}
	return fleet
}

// Rows yields the rows of power.parquet, by GPU and time.
func Rows(runID string, report *audit.Report, windows *sweep.Sweep) iter.Seq[schema.PowerRow] {
	uses := map[*audit.Device]GPU{}
	for _, g := range Fleet(report) {
		uses[g.Device] = g
	}
	return func(yield func(schema.PowerRow) bool) {
		for _, d := range report.Devices {
			row := schema.PowerRow{RunID: runID, Hostname: d.Host, GPUIndex: int64(d.Index), Role: only(uses[d].Roles), Worker: only(uses[d].Workers)}
			for _, r := range d.Readings {
				row.TimestampNS, row.GPUUUID, row.PowerW = schema.Nanoseconds(r.Unix), d.UUIDs[r.UUID], r.Watts
				if row.InWindow = windows.At(row.TimestampNS); !yield(row) {
					return
				}
			}
		}
	}
}

func only(names []string) *string {
	if len(names) != 1 {
		return nil
	}
	return &names[0]
}
