package audit

import (
	"cmp"
	"slices"
	"sort"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// Coverage checks that every expected GPU covers a window, and returns the
// longest gap of each that brackets it, by host/UUID.
func (r *Report) Coverage(start, end float64) (gaps map[string]float64, faults []schema.Detail) {
	gaps = map[string]float64{}
	for _, key := range slices.SortedFunc(slices.Values(keysOf(r.Manifest.ExpectedDevices)), deviceKey.compare) {
		d := cmp.Or(r.samples.devices[key], &Device{Host: key.host, Index: key.index})
		if len(d.UUIDs) > 1 {
			faults = append(faults, uuidChanged(d))
			continue
		}

		gapS, deviceFaults := d.Cover(start, end)
		faults = append(faults, deviceFaults...)
		if gapS >= 0 {
			gaps[d.Host+"/"+d.UUIDs[0]] = gapS
		}
	}
	return gaps, faults
}

// Bracket returns the readings from the last at or before start to the first at
// or after end, or nil if one of those is missing.
func (d *Device) Bracket(start, end float64) []Reading {
	first := sort.Search(len(d.Readings), func(i int) bool { return d.Readings[i].Unix > start }) - 1
	last := sort.Search(len(d.Readings), func(i int) bool { return d.Readings[i].Unix >= end })
	if first < 0 || last == len(d.Readings) || last < first {
		return nil
	}
	return d.Readings[first : last+1]
}

// Cover checks that the GPU's readings bracket a window without a long gap, and
// returns the longest gap. It is negative if they do not bracket it.
func (d *Device) Cover(start, end float64) (gapS float64, faults []schema.Detail) {
	readings := d.Bracket(start, end)
	if readings == nil {
		return -1, []schema.Detail{d.notBracketed(start, end)}
	}

	var gapStart float64
	for i := 1; i < len(readings); i++ {
		if gap := readings[i].Unix - readings[i-1].Unix; gap > gapS {
			gapS = gap
			gapStart = readings[i-1].Unix
		}
	}

	if gapS > schema.MaxSampleGapS {
		faults = append(faults, reason.SampleGap.Detailf("%s has no reading for %.2f s from %s, which is %.2f s over the limit of %g s",
			d, gapS, reason.Clock(gapStart), gapS-schema.MaxSampleGapS, schema.MaxSampleGapS))
	}
	return gapS, faults
}

func (d *Device) notBracketed(start, end float64) schema.Detail {
	if len(d.Readings) == 0 {
		return reason.WindowNotBracketed.Detailf("%s has no readings", d)
	}
	if first := d.Readings[0].Unix; first > start {
		return reason.ReadingsStartLate.Detailf("the first reading of %s comes %.2f s after the window starts at %s",
			d, first-start, reason.Clock(start))
	}
	last := d.Readings[len(d.Readings)-1].Unix
	return reason.ReadingsEndEarly.Detailf("the last reading of %s comes %.2f s before the window ends at %s", d, end-last, reason.Clock(end))
}
