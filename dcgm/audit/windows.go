package audit

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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

// windowFile is one entry of windows/.
type windowFile struct {
	name   string
	window *schema.Window // nil if not even its identity could be read
	fault  *schema.Detail
}

func (f windowFile) path() string { return path.Join(schema.WindowsDir, f.name) }

func (r *Report) checkWindows(dir, logDir string) {
	files := readWindows(dir, logDir)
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
	var f schema.Detail
	if len(files) > 1 {
		f = duplicate(files)
	} else {
		f = reason.WindowUnexpected.Detailf("%s is concurrency %d of %s, which was not expected",
			files[0].path(), files[0].window.Concurrency, files[0].window.BenchmarkType)
		r.artifactError(files[0], f.Code)
	}
	if !expected {
		r.Faults = append(r.Faults, f)
	}
	for _, file := range files {
		w := r.checkFile(file, logDir)
		w.Faults = append(w.Faults, f)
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

// readWindows returns the entries of windows/, by name.
func readWindows(dir, logDir string) (files []windowFile) {
	entries, err := os.ReadDir(filepath.Join(dir, schema.WindowsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || !StaysBelow(dir, schema.WindowsDir) {
		return []windowFile{{fault: new(reason.WindowsUnreadable.Detailf("%s is not a readable folder inside the package", schema.WindowsDir))}}
	}
	for _, entry := range entries {
		f := windowFile{name: entry.Name()}
		if !entry.Type().IsRegular() || !strings.HasSuffix(f.name, ".json") {
			f.fault = new(reason.NotAWindow.Detailf("%s is not a window", f.path()))
		} else {
			f.parse(dir, logDir)
		}
		files = append(files, f)
	}
	return files
}
