package audit

import (
	"cmp"
	"strings"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// deviceFaults compares the GPUs that have samples with the expected ones.
func (r *Report) deviceFaults() (faults []schema.Detail) {
	if len(r.Manifest.ExpectedDevices) == 0 {
		faults = append(faults, reason.NoDeviceExpected.Detailf("the power package expects no GPU"))
	}

	expected := map[deviceKey]bool{}
	for _, e := range r.Manifest.ExpectedDevices {
		key := deviceKey{e.Host, e.Index}
		expected[key] = true
		if e.Sought != "" {
			faults = append(faults, reason.DeviceMissing.Detailf("%.100s was never found on %s: `srt-capture targets --probe` shows the GPUs there",
				e.Sought, e.Host))
		} else if r.samples.devices[key] == nil {
			faults = append(faults, reason.DeviceMissing.Detailf("%s has no readings%s: check that an exporter on port %d of that node sees it",
				key, r.dropped(), r.Manifest.Exporter.Port))
		}
	}

	owners := map[string]*Device{}
	for _, d := range r.Devices {
		if !expected[d.key()] {
			faults = append(faults, reason.UnexpectedDevice.Detailf("%s has readings, and no worker uses it", d))
		}
		if len(d.UUIDs) > 1 {
			faults = append(faults, uuidChanged(d))
		}
		for _, uuid := range d.UUIDs {
			if other := owners[uuid]; other != nil {
				faults = append(faults, reason.UUIDChanged.Detailf("%s and %s are both %s: two names lead to one exporter", other, d, uuid))
			}
			owners[uuid] = d
		}
	}
	return faults
}

// dropped names the reasons for which the collector dropped readings, if any.
func (r *Report) dropped() string {
	var codes []string
	for _, code := range r.Manifest.ReasonCodes {
		if reason.Of(code).Contract == reason.Dropped {
			codes = append(codes, code)
		}
	}
	if len(codes) == 0 {
		return ""
	}
	return " (the collector saw " + strings.Join(codes, ", ") + ")"
}

func uuidChanged(d *Device) schema.Detail {
	return reason.UUIDChanged.Detailf("%s is first %s and then %s: its exporter was restarted with other GPUs visible", d, d.UUIDs[0], d.UUIDs[1])
}

func assignmentFaults(devices []schema.ExpectedDevice) (faults []schema.Detail) {
	groups := map[string]int{} // by host; -1 for none
	for _, d := range devices {
		for _, a := range d.Assignments {
			if first := d.Assignments[0]; a.Role != first.Role {
				faults = append(faults, reason.ConflictingRoles.Detailf("%s serves both %s and %s, so its energy cannot be split",
					deviceKey{d.Host, d.Index}, first.Role, a.Role))
			}

			group := *cmp.Or(a.HetGroup, new(-1))
			if other, seen := groups[d.Host]; seen && other != group {
				faults = append(faults, reason.ConflictingHetGroups.Detailf("%s is in two groups of a heterogeneous job", d.Host))
			}
			groups[d.Host] = group
		}
	}
	return faults
}

func keysOf(devices []schema.ExpectedDevice) (keys []deviceKey) {
	for _, d := range devices {
		keys = append(keys, deviceKey{d.Host, d.Index})
	}
	return keys
}
