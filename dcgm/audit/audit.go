// Package audit judges a power package by the contract of srt-slurm and
// InferenceX. It recomputes everything from the files, and serves both the
// sidecar's final manifest and the offline validator.
package audit

import (
	"slices"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// Report is what an audit found.
type Report struct {
	Manifest *schema.Manifest // nil if it is missing or unreadable
	Devices  []*Device        // those with samples, by host and index
	Windows  []*Window        // one for each expected window, in that order
	Others   []*Window        // sound files that are unexpected, or duplicates
	// Faults are those of the package. Each window has its own.
	Faults []schema.Detail
	// ReadingsDiffer means that the manifest misstates the readings, and not only the windows.
	ReadingsDiffer bool

	sealing        bool // the audit is the collector's own, at the end of its run
	samples        samples
	artifactErrors []schema.ArtifactError
}

// Valid reports the contract's verdict on the whole package.
func (r *Report) Valid() bool { return len(r.AllFaults()) == 0 }

// AllFaults returns the faults of the package and of its expected windows.
func (r *Report) AllFaults() []schema.Detail {
	all := slices.Clone(r.Faults)
	for _, w := range r.Windows {
		all = append(all, w.Faults...)
	}
	return all
}

// Device returns the GPU's samples, or nil if it has none.
func (r *Report) Device(host string, index int) *Device {
	return r.samples.devices[deviceKey{host, index}]
}

// Check audits the package in dir. Windows name their results relative to
// logDir. The only error is a *schema.VersionError: all else is in the report.
func Check(dir, logDir string) (*Report, error) {
	m, stored, faults, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	if m == nil {
		r := checkWithoutManifest(dir, logDir, faults)
		return r, r.samples.versionErr
	}

	r := recompute(dir, logDir, m, false)
	recomputed := r.AllFaults()
	r.Faults = slices.Concat(r.Faults, lifecycleFaults(m))
	if m.Final() {
		r.Faults = slices.Concat(r.Faults, faults, r.compare(stored, recomputed))
	}
	return r, r.samples.versionErr
}

// checkWithoutManifest reads what else there is: windows work without power, and samples stay readable.
func checkWithoutManifest(dir, logDir string, manifestFaults []schema.Detail) *Report {
	r := recompute(dir, logDir, &schema.Manifest{Own: &schema.ManifestNotes{WindowsUnlisted: true}}, false)
	r.Manifest = nil

	ofFiles := slices.DeleteFunc(r.Faults, func(d schema.Detail) bool { return !reason.Of(d.Code).OfFile })
	r.Faults = slices.Concat(manifestFaults, ofFiles)
	return r
}

// Seal audits the package in dir for a collector that has finished with it, and
// writes the evidence and the verdict into m. Status and the collector's own
// ReasonCodes must be set.
func Seal(dir, logDir string, m *schema.Manifest) *Report {
	r := recompute(dir, logDir, m, true)
	m.ExpectedWindows = []schema.ExpectedWindow{}
	for _, w := range r.Windows {
		m.ExpectedWindows = append(m.ExpectedWindows, w.ExpectedWindow)
	}

	m.ReasonCodes = append(m.ReasonCodes, schema.Codes(r.AllFaults()...)...)
	r.Faults = append(r.Faults, lifecycleFaults(m)...)

	m.Evidence = r.evidence()
	m.SamplesSHA256 = nil
	if r.samples.digest != "" {
		m.SamplesSHA256 = &r.samples.digest
	}
	return r
}

func recompute(dir, logDir string, m *schema.Manifest, sealing bool) *Report {
	r := &Report{Manifest: m, sealing: sealing, samples: readSamples(dir, m.Final())}
	r.Devices = r.samples.sorted()
	r.Faults = slices.Concat(r.samples.faults, r.deviceFaults(), assignmentFaults(m.ExpectedDevices))
	r.checkWindows(dir, logDir)
	return r
}
