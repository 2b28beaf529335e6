package capture

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"srtscope/internal/procid"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/schema"
)

// ReadRun reads a capture.json. It returns what it could read, even with an error.
func ReadRun(path string) (run schema.Capture, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxCaptureFileBytes {
		return run, fmt.Errorf("it has %d bytes, and no plan takes over %d", info.Size(), maxCaptureFileBytes)
	}

	data, err := schema.ReadText(path)
	if err != nil {
		return run, err
	}
	err = json.Unmarshal(data, &run)
	return run, err
}

func (d *Dir) addSidecar(file segment) error {
	run, err := ReadRun(file.path)
	if err := schema.CheckVersion(file.path, run.Version, schema.CaptureVersion); err != nil {
		return err
	}
	if err != nil {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s is unreadable, so a planned target may be missing unnoticed: %v", file.Name(), err))
		return nil
	}

	s := attempts.NewSidecar(run, file.Number)
	s.Alive = procid.Check(run.Process) == procid.Alive
	d.sidecars = append(d.sidecars, s)
	return nil
}

// groupSidecars follows the listing of all files.
func (d *Dir) groupSidecars(ctx context.Context) error {
	found := d.sidecars
	d.addStandIns()

	lacksEnd := func(s *attempts.Sidecar) bool { return s.StoppedNS == nil }
	if len(d.sidecars) > 1 && slices.ContainsFunc(d.sidecars, lacksEnd) {
		for _, s := range d.segments {
			if err := d.noteLastSign(ctx, s); err != nil {
				return err
			}
		}
	}
	d.Attempts = attempts.Group(d.sidecars)

	for _, s := range found {
		switch {
		case !lacksEnd(s):
		case s.Attempt == d.Attempts.Last():
			d.Warnings = append(d.Warnings, s.FileName()+" is not final: the sidecar was killed, or is still running")
		default:
			d.Warnings = append(d.Warnings, s.FileName()+" is not final: the sidecar was killed, and a later attempt followed")
		}
	}
	return nil
}

// addStandIns gives a sidecar without a plan to each segment of ours that began while none was running. Its capture.json is lost.
func (d *Dir) addStandIns() {
	if len(d.sidecars) == 0 {
		return
	}

	for _, s := range d.Only(schema.StreamMetrics).segments {
		hasOwn := slices.ContainsFunc(d.sidecars, func(sidecar *attempts.Sidecar) bool { return sidecar.Number == s.Number })
		if hasOwn || !s.isOurs() || d.sidecars.AnyDueAt(s.earliestNS()) {
			continue
		}

		standIn := attempts.NewSidecar(schema.Capture{StartedNS: s.earliestNS(), UTCOffsetS: d.sidecars[0].UTCOffsetS}, s.Number)
		d.sidecars = append(d.sidecars, standIn)
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s is of a sidecar whose plan is lost, so its GPUs are unknown: restore %s", s.Name(), standIn.FileName()))
	}
}

func (d *Dir) writersOf(endpoint endpointKey) attempts.Writers {
	return d.sidecars.Polling(endpoint.url, endpoint.worker, max(endpoint.rank, 0))
}
