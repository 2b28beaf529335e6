package audit

import (
	"cmp"
	"maps"
	"slices"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// Window is the audit of one window.
type Window struct {
	schema.ExpectedWindow
	ID     string         // its file's stem; "" if it has no usable file
	File   *schema.Window // nil likewise
	Result *schema.Result // nil if it could not be read
	Faults []schema.Detail

	codes []string // as the manifest stores them
	gaps  map[string]float64
}

func (r *Report) checkWindows(dir, logDir string) {
	files := readWindows(dir, logDir)
	sound := r.groupSound(files)
	found := slices.SortedFunc(maps.Keys(sound), func(a, b schema.ExpectedWindow) int {
		return cmp.Or(cmp.Compare(a.BenchmarkType, b.BenchmarkType), cmp.Compare(a.Concurrency, b.Concurrency))
	})

	expected := r.Manifest.ExpectedWindows
	if own := r.Manifest.Own; own != nil && own.WindowsUnlisted && len(expected) == 0 {
		expected = found
	}
	if len(expected) == 0 {
		r.Faults = append(r.Faults, reason.NoWindowAtAll.Detailf("there is no window"))
	}

	byKey := map[schema.ExpectedWindow]*Window{}
	for _, key := range expected {
		byKey[key] = r.checkExpected(key, sound[key], logDir)
		r.Windows = append(r.Windows, byKey[key])
	}
	for _, key := range found {
		if byKey[key] == nil || len(sound[key]) > 1 {
			r.addOthers(sound[key], byKey[key] != nil, logDir)
		}
	}
	for _, f := range files {
		if f.fault != nil {
			r.blame(f, byKey)
		}
	}
}

// groupSound returns the files without a fault, by concurrency. The others, and duplicates, become artifact errors.
func (r *Report) groupSound(files []windowFile) map[schema.ExpectedWindow][]windowFile {
	sound := map[schema.ExpectedWindow][]windowFile{}
	for _, f := range files {
		if f.fault != nil {
			r.artifactError(f, f.fault.Code)
			continue
		}

		key := f.window.ExpectedWindow
		sound[key] = append(sound[key], f)
		same := sound[key]
		if len(same) == 2 {
			r.artifactError(same[0], schema.WindowDuplicate)
		}
		if len(same) > 1 {
			r.artifactError(f, schema.WindowDuplicate)
		}
	}
	return sound
}

func (r *Report) artifactError(f windowFile, code string) {
	r.artifactErrors = append(r.artifactErrors, schema.ArtifactError{Path: f.path(), ReasonCodes: []string{code}})
}

func (r *Report) checkExpected(key schema.ExpectedWindow, files []windowFile, logDir string) *Window {
	w := &Window{ExpectedWindow: key}
	switch len(files) {
	case 0:
		w.Faults = append(w.Faults, reason.WindowMissing.Detailf("concurrency %d of %s has no window", key.Concurrency, key.BenchmarkType))
	case 1:
		w = r.checkFile(files[0], logDir)
	default:
		w.Faults = append(w.Faults, duplicate(files))
	}
	w.codes = schema.Codes(w.Faults...)
	return w
}

func duplicate(files []windowFile) schema.Detail {
	return reason.WindowDuplicate.Detailf("%s and %s are both concurrency %d",
		files[0].path(), files[1].path(), files[0].window.Concurrency)
}

// addOthers takes the files of a concurrency that is not expected, or has several.
func (r *Report) addOthers(files []windowFile, expected bool, logDir string) {
	var fault schema.Detail
	if len(files) > 1 {
		fault = duplicate(files)
	} else {
		fault = reason.WindowUnexpected.Detailf("%s is concurrency %d of %s, which was not expected",
			files[0].path(), files[0].window.Concurrency, files[0].window.BenchmarkType)
		r.artifactError(files[0], fault.Code)
	}
	if !expected {
		r.Faults = append(r.Faults, fault)
	}

	for _, file := range files {
		w := r.checkFile(file, logDir)
		w.Faults = append(w.Faults, fault)
		r.Others = append(r.Others, w)
	}
}

// blame gives the fault of a broken file to the window that is missing for it, else to the package.
func (r *Report) blame(f windowFile, byKey map[schema.ExpectedWindow]*Window) {
	if f.window != nil {
		if w := byKey[f.window.ExpectedWindow]; w != nil && w.File == nil {
			w.Faults = append(w.Faults, *f.fault)
			return
		}
	}
	r.Faults = append(r.Faults, *f.fault)
}

// checkFile stops at the first check that fails; coverage comes last.
func (r *Report) checkFile(f windowFile, logDir string) *Window {
	file := f.window
	w := &Window{ExpectedWindow: file.ExpectedWindow, ID: Stem(f.name), File: file}
	if file.Status != schema.WindowCompleted {
		w.Faults = append(w.Faults, reason.WindowIncomplete.Detailf("%s is %s (%s): run concurrency %d again",
			f.path(), file.Status, *cmp.Or(file.Reason, new("its client had not ended")), file.Concurrency))
		return w
	}

	w.Faults = w.checkResult(logDir, r.sealing)
	if w.Faults == nil {
		w.gaps, w.Faults = r.Coverage(file.StartUnix, *file.EndUnix)
	}
	return w
}
