package dcgm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"srtscope/internal/lockfile"
	"srtscope/internal/powerwindow"
	"srtscope/internal/procid"
	"srtscope/schema"
)

// lockName is the lock in power/ that a collector holds until its manifest is final.
const lockName = ".collector.lock"

// setUpWithin is how soon after its own start a sidecar has started its collector.
const setUpWithin = 10 * time.Second

// checkCollector returns ErrTaken if the collector of power/ may be alive.
func checkCollector(logDir string) error {
	dir := filepath.Join(logDir, schema.PowerDir)
	m := powerwindow.ReadManifest(dir)
	if m != nil && m.Final() {
		return nil
	}

	err := lockfile.Check(filepath.Join(dir, lockName))
	if err != nil && !lockfile.IsInUse(err) {
		err = checkWithoutLock(logDir, m)
	}
	return asTaken(err)
}

// asTaken turns a lock that is in use into ErrTaken.
func asTaken(err error) error {
	if lockfile.IsInUse(err) {
		return fmt.Errorf("%w (%w): to measure apart from it, use another --log-dir", ErrTaken, err)
	}
	return err
}

// checkWithoutLock judges srt-slurm's collector, or that of the first release. m is nil if there is no manifest.
func checkWithoutLock(logDir string, m *schema.Manifest) error {
	paths := []string{
		filepath.Join(logDir, schema.PowerDir, schema.SamplesFile),
		filepath.Join(logDir, schema.PowerDir, schema.ManifestFile),
	}
	if m == nil || m.Own == nil {
		return lockfile.Watch(lockfile.Writer{}, paths...)
	}

	// While the exporters give no readings, it is the sidecar's other files that grow.
	sidecar, number := sidecarOf(logDir, m)
	if procid.Check(sidecar.Process) == procid.Gone {
		return nil
	}
	paths = append(paths, segmentPaths(logDir, number)...)
	return lockfile.Watch(lockfile.Writer{Host: sidecar.Host, Process: sidecar.Process}, paths...)
}

// sidecarOf returns the capture.json of the sidecar that started a package, and its number, or else 0. Both have one clock.
func sidecarOf(logDir string, m *schema.Manifest) (sidecar schema.Capture, number int) {
	for segment, path := range segments(logDir) {
		if segment.Stream != schema.StreamCapture {
			continue
		}

		var c schema.Capture
		if data, err := schema.ReadText(path); err != nil || json.Unmarshal(data, &c) != nil {
			continue
		}

		setUp := time.Duration(schema.Nanoseconds(m.StartedUnix) - c.StartedNS).Round(time.Millisecond)
		isFirstShard := c.Shard == "" || strings.HasPrefix(c.Shard, "0/")
		if isFirstShard && setUp >= 0 && setUp < setUpWithin && c.StartedNS > sidecar.StartedNS {
			sidecar = c
			number = segment.Number
		}
	}
	return sidecar, number
}

func segmentPaths(logDir string, number int) (paths []string) {
	for segment, path := range segments(logDir) {
		if segment.Number == number {
			paths = append(paths, path)
		}
	}
	return paths
}

// segments returns the path of each segment of a log directory.
func segments(logDir string) map[schema.Segment]string {
	paths := map[schema.Segment]string{}
	entries, _ := os.ReadDir(logDir) // then only the package is watched
	for _, entry := range entries {
		if segment, ok := schema.ParseSegment(entry.Name()); ok {
			paths[segment] = filepath.Join(logDir, entry.Name())
		}
	}
	return paths
}
