package powerwindow

import (
	"cmp"
	"path/filepath"

	"srtscope/dcgm/audit"
	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/schema"
)

// FromAudit returns the windows of a package: the expected ones, and then the others.
// Their result files are taken to lie below logDir.
func FromAudit(report *audit.Report, logDir string) (windows []*window.Window) {
	for _, audited := range report.Windows {
		windows = append(windows, fromAudited(audited, logDir))
	}
	for _, audited := range report.Others {
		w := fromAudited(audited, logDir)
		w.Unexpected = true
		windows = append(windows, w)
	}
	return windows
}

func fromAudited(audited *audit.Window, logDir string) *window.Window {
	w := window.New(audited.Concurrency)
	w.Faults = audited.Faults
	file := audited.File
	if file == nil {
		return w
	}

	w.WindowID = new(audited.ID)
	w.Status = file.Status
	w.Result = unwrap(audited.Result)
	w.ResultFile = filepath.Join(logDir, file.ResultPath)

	span := window.Span{From: file.StartUnix, To: maybe.Of(file.EndUnix)}
	if file.Inferred() {
		w.Infer(span, file.Bounds)
	} else {
		w.SetBounds(span, cmp.Or(file.Bounds, schema.BoundsResult), 0)
	}
	return w
}

// unwrap returns as much of a result as the contract has keys for.
func unwrap(r *schema.Result) *client.Result {
	if r == nil {
		return nil
	}
	return &client.Result{
		Concurrency:  r.Concurrency,
		StartUnix:    r.StartUnix,
		EndUnix:      r.EndUnix,
		DurationS:    r.DurationS,
		Completed:    r.Completed,
		InputTokens:  r.InputTokens,
		OutputTokens: r.OutputTokens,
		LatencyMS:    r.LatencyMS,
	}
}
