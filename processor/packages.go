package processor

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/powerwindow"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/sources"
	"srtscope/schema"
)

// powerPackage is power/, or one that a later attempt has renamed.
type powerPackage struct {
	name     string // of its folder
	audit    *audit.Report
	fleet    energy.Fleet // the GPUs that it expects
	hasPower bool         // it is a measurement, and not only windows
	runID    string       // for a directory without a capture

	// From its start to its stop, else to its last reading. It ends before it starts if it tells neither.
	startNS, endNS int64

	attempt   int
	collector *attempts.Sidecar // nil unless a sidecar of the directory wrote it
}

func readPackage(dir, resultsDir string) (*powerPackage, error) {
	report, err := audit.Check(dir, resultsDir)
	if err != nil {
		return nil, err
	}
	p := &powerPackage{name: filepath.Base(dir), audit: report, hasPower: len(report.Devices) > 0}
	p.startNS, p.endNS = spanOf(report)

	// Even a manifest that is no JSON shows that power was meant to be measured.
	if manifest, err := schema.ReadText(filepath.Join(dir, schema.ManifestFile)); err == nil {
		p.hasPower = true
		p.runID = capture.Hash(manifest)
	}
	return p, nil
}

func spanOf(report *audit.Report) (startNS, endNS int64) {
	var times []float64
	if report.Manifest != nil && report.Manifest.StartedUnix > 0 {
		times = append(times, report.Manifest.StartedUnix)
	}
	if powerwindow.HasStopped(report) {
		times = append(times, *report.Manifest.StoppedUnix)
	}
	for _, device := range report.Devices {
		times = append(times, device.Readings[0].Unix, device.Readings[len(device.Readings)-1].Unix)
	}

	if len(times) == 0 {
		return math.MaxInt64, math.MinInt64
	}
	return schema.Nanoseconds(slices.Min(times)), schema.Nanoseconds(slices.Max(times))
}

func (p *powerPackage) hasSpan() bool { return p.startNS <= p.endNS }

func (p *powerPackage) isRenamed() bool { return sources.IsRenamedPackage(p.name) }

// readPackages reads the package and, unless the user has named one, those of the earlier attempts.
func (l *logDir) readPackages() (err error) {
	l.pkg, err = readPackage(l.place.Dir, l.place.ResultsDir)
	if err != nil {
		return err
	}

	l.packages = []*powerPackage{l.pkg}
	for _, dir := range l.place.EarlierPackages() {
		l.addEarlierPackage(dir)
	}
	slices.SortStableFunc(l.packages, func(a, b *powerPackage) int { return cmp.Compare(a.startNS, b.startNS) })

	l.capture.Attempts = l.capture.Attempts.After(l.startsBeforeSidecars())
	l.attempts = l.capture.Attempts

	l.runID = cmp.Or(l.runID, l.pkg.runID)
	for _, p := range l.packages {
		p.findOrigin(l.attempts)
		l.runID = cmp.Or(l.runID, p.runID)
	}
	return nil
}

func (l *logDir) addEarlierPackage(dir string) {
	earlier, err := readPackage(dir, l.place.ResultsDir)
	if err != nil {
		l.warnf("%s is left out: %v", filepath.Base(dir), err)
		return
	}

	startsAlike := func(p *powerPackage) bool { return p.hasSpan() && p.startNS == earlier.startNS }
	if slices.ContainsFunc(l.packages, startsAlike) {
		l.warnf("%s is left out: it starts at the same time as another power package, and so is a copy", earlier.name)
		return
	}
	l.packages = append(l.packages, earlier)
}

// startsBeforeSidecars returns those of the packages that had ended before any sidecar began. Each is an attempt.
func (l *logDir) startsBeforeSidecars() (startsNS []int64) {
	ofSidecars := l.capture.Attempts
	for _, p := range l.packages {
		if p.hasSpan() && (len(ofSidecars) == 0 || p.endedBefore(ofSidecars[0].StartNS)) {
			startsNS = append(startsNS, p.startNS)
		}
	}
	return startsNS
}

// endedBefore wants more than a lack of readings, since a collector whose exporters are down goes on without any.
func (p *powerPackage) endedBefore(ns int64) bool {
	if p.endNS >= ns {
		return false
	}
	if powerwindow.HasStopped(p.audit) {
		return true
	}

	var startsNS []int64
	for _, w := range slices.Concat(p.audit.Windows, p.audit.Others) {
		if w.File != nil {
			startsNS = append(startsNS, schema.Nanoseconds(w.File.StartUnix))
		}
	}
	if len(startsNS) == 0 {
		return p.isRenamed()
	}
	return slices.Min(startsNS) < ns
}

// findOrigin settles whose the package is, and so how its workers are called.
func (p *powerPackage) findOrigin(all attempts.List) {
	for _, s := range all.Sidecars() {
		if p.mayBeFrom(s) {
			p.collector = s
		}
	}

	workerName := func(own string) string { return own }
	switch {
	case p.collector != nil:
		p.attempt = p.collector.Attempt.Number
		workerName = p.collector.WorkerName
	case p.hasSpan():
		p.attempt = all.At(p.endNS).Number // srt-slurm's collector starts before the sidecar
	default:
		p.attempt = all.Last().Number
	}
	p.fleet = energy.FleetOfPackage(p.audit, workerName)
}

func (p *powerPackage) mayBeFrom(s *attempts.Sidecar) bool {
	manifest := p.audit.Manifest
	if manifest == nil || manifest.Own == nil || !s.MayHaveStartedPackage(schema.Nanoseconds(manifest.StartedUnix)) {
		return false
	}

	planned := slotsOf(s.Plan.GPUs)
	return !slices.ContainsFunc(manifest.ExpectedDevices, func(d schema.ExpectedDevice) bool {
		return !planned[energy.Slot{Host: d.Host, Index: d.Index}]
	})
}

func slotsOf(gpus []schema.GPU) map[energy.Slot]bool {
	slots := map[energy.Slot]bool{}
	for _, gpu := range gpus {
		slots[energy.Slot{Host: gpu.Host, Index: gpu.Index}] = true
	}
	return slots
}
