package audit

import (
	"cmp"
	"fmt"
	"slices"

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

func (k deviceKey) compare(other deviceKey) int {
	return cmp.Or(cmp.Compare(k.host, other.host), cmp.Compare(k.index, other.index))
}

func (d *Device) key() deviceKey { return deviceKey{d.Host, d.Index} }

func (d *Device) String() string { return d.key().String() }

func (d *Device) add(r Reading, uuid string) {
	index, known := d.uuidIndex[uuid]
	if !known {
		if d.uuidIndex == nil {
			d.uuidIndex = map[string]int32{}
		}
		index = int32(len(d.UUIDs))
		d.uuidIndex[uuid] = index
		d.UUIDs = append(d.UUIDs, uuid)
	}

	r.UUID = index
	d.Readings = append(d.Readings, r)
}

// settle drops repeated rows, checks the order of the rest, and sorts them by time.
func (d *Device) settle() (faults []schema.Detail) {
	read, uuids := d.Readings, d.UUIDs
	slices.SortStableFunc(read, func(a, b Reading) int { return cmp.Compare(a.Seq, b.Seq) })

	// The rows are added anew, since a dropped row's UUID must not count.
	*d = Device{Host: d.Host, Index: d.Index, Readings: read[:0]}
	var repeated, backwards bool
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
