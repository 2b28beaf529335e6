package audit

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// Reading is one sample of one GPU.
type Reading struct {
	Unix, Watts float64
	Seq         int32
	UUID        int32 // an index into Device.UUIDs
}

// Device is one GPU's samples.
type Device struct {
	Host     string
	Index    int
	UUIDs    []string  // in order of appearance
	Readings []Reading // by time

	uuidIndex map[string]int32
}

type deviceKey struct {
	host  string
	index int
}

func (k deviceKey) String() string {
	if k.index < 0 {
		return fmt.Sprintf("a GPU that was never found on %s", k.host)
	}
	return fmt.Sprintf("GPU %d of %s", k.index, k.host)
}

func (d *Device) String() string { return deviceKey{d.Host, d.Index}.String() }

func (d *Device) add(r Reading, uuid string) {
	index, known := d.uuidIndex[uuid]
	if !known {
		if d.uuidIndex == nil {
			d.uuidIndex = map[string]int32{}
		}
		index = int32(len(d.UUIDs))
		d.uuidIndex[uuid], d.UUIDs = index, append(d.UUIDs, uuid)
	}
	r.UUID = index
	d.Readings = append(d.Readings, r)
}

// settle drops repeated rows, checks the order of the rest, and sorts them by time.
func (d *Device) settle() (faults []schema.Detail) {
	read, uuids := d.Readings, d.UUIDs
	slices.SortStableFunc(read, func(a, b Reading) int { return cmp.Compare(a.Seq, b.Seq) })
	d.Readings, d.UUIDs, d.uuidIndex = read[:0], nil, nil // a dropped row's UUID must not count
	repeated, backwards := false, false
	for _, r := range read {
		if len(d.Readings) == 0 {
			d.add(r, uuids[r.UUID])
			continue
		}

		last := d.Readings[len(d.Readings)-1]
		if r.Seq == last.Seq {
			if !repeated {
				faults = append(faults, reason.DuplicateSampleRow.Detailf(
					"%s has two rows of scrape_seq %d: two collectors wrote one file, or it was edited", d, r.Seq))
			}
			repeated = true
			continue
		}
		if r.Unix <= last.Unix && !backwards {
			faults = append(faults, reason.TimeGoesBack.Detailf(
				"the time of %s goes back by %.3f s at %s", d, last.Unix-r.Unix, reason.Clock(last.Unix)))
			backwards = true
		}
		d.add(r, uuids[r.UUID])
	}
	if backwards {
		slices.SortStableFunc(d.Readings, func(a, b Reading) int { return cmp.Compare(a.Unix, b.Unix) })
	}
	return faults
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
	at := 0.0
	for i := 1; i < len(readings); i++ {
		if gap := readings[i].Unix - readings[i-1].Unix; gap > gapS {
			gapS, at = gap, readings[i-1].Unix
		}
	}
	if gapS > schema.MaxSampleGapS {
		faults = append(faults, reason.SampleGap.Detailf("%s has no reading for %.2f s from %s, which is %.2f s over the limit of %g s",
			d, gapS, reason.Clock(at), gapS-schema.MaxSampleGapS, schema.MaxSampleGapS))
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
