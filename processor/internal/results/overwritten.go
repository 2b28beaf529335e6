package results

import (
	"path/filepath"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/powerwindow"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/sources"
	"srtscope/schema"
)

// MarkOverwritten finds the windows of a renamed package whose results a later attempt has removed or written over.
// packaged is in the order of powerwindow.FromAudit.
func (files *Files) MarkOverwritten(packaged []*window.Window, pkg *audit.Report, resultsDir string) {
	for i, audited := range slices.Concat(pkg.Windows, pkg.Others) {
		w := packaged[i]
		if w.ResultOverwritten || !files.lostResultLater(w, audited, pkg, resultsDir) {
			continue
		}
		w.ResultOverwritten = true

		// The audit has stopped at the result, before this check.
		file := audited.File
		clockFaults := audit.CheckClock(file.StartUnix, *file.EndUnix, *file.DurationS)
		w.Package.Faults = slices.Concat(w.Package.Faults, clockFaults)

		if w.Result == nil {
			w.NotInPackage = clockFaults
			w.Note(reason.ResultOverwritten.Detailf(
				"%s is no longer its result, so the client's figures and the energy per token are unknown", w.ResultFile))
		}
	}
}

// lostResultLater is false of a window that has its result, and of one that may never have had it.
func (files *Files) lostResultLater(w *window.Window, audited *audit.Window, pkg *audit.Report, resultsDir string) bool {
	file := audited.File
	if resultFault(audited.Faults) == nil || file.Inferred() {
		return false
	}

	sealed := sealedVerdictOn(audited, pkg)
	if sealed != nil && slices.ContainsFunc(sealed.ReasonCodes, isResultFault) {
		return false
	}
	if w.Result != nil { // a copy is made only of a result that matches
		return true
	}

	path := filepath.Join(resultsDir, file.ResultPath)
	hasLaterRun := false
	runs := files.read(path).runs
	for _, run := range runs {
		switch {
		case !run.HasBounds():
		case *run.StartUnix >= *file.EndUnix:
			hasLaterRun = true
		case *run.EndUnix > file.StartUnix: // the window's run is still there, and a later one may have been appended
			return len(runs) > 1 && powerwindow.HasBoundsOf(run.Result, file)
		}
	}
	if sealed != nil {
		return true
	}

	// This much is enough for an unfinished package, whose energy is only ever an estimate.
	return !powerwindow.HasStopped(pkg) && (hasLaterRun || !sources.Exists(path))
}

// sealedVerdictOn returns what the collector said of a window when it finished, or nil.
func sealedVerdictOn(audited *audit.Window, pkg *audit.Report) *schema.WindowValidation {
	if pkg.Manifest == nil {
		return nil
	}
	for _, verdict := range pkg.Manifest.WindowValidations {
		if verdict.WindowFile != nil && audit.Stem(*verdict.WindowFile) == audited.ID {
			return &verdict
		}
	}
	return nil
}
