package powerwindow

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"srtscope/internal/atomicfile"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// recordIn returns the record that we put into a window of the package, or nil if it has none that can be read.
func recordIn(file *schema.Window) *window.Record {
	record, _ := window.ParseRecord("", file.Record)
	return record
}

// isOurs reports whether we wrote a window of the package. A client may write its own.
func (p *Writer) isOurs(file *schema.Window) bool {
	return file.Record != nil || file.Bounds != "" || (p.isClientsFile(file.ResultPath) && p.isOpenWindowOfFirstRelease(file))
}

// isOpenWindowOfFirstRelease goes by the bytes, since that release gave a window none of our keys until it ended.
func (p *Writer) isOpenWindowOfFirstRelease(file *schema.Window) bool {
	data, err := os.ReadFile(p.path(file.ResultPath))
	if err != nil || file.EndUnix != nil {
		return false
	}

	var written any = file
	if file.Status == schema.WindowInterrupted { // the sidecar wrote it again, with its keys sorted
		var keys map[string]any
		_ = json.Unmarshal(data, &keys) // it was read as a window
		written = keys
	}
	var ours bytes.Buffer
	return atomicfile.EncodeJSON(&ours, written) == nil && bytes.Equal(data, ours.Bytes())
}

// hasCopy reports whether a window points at a copy of ours, by that file's name and content. A client's result may have both.
func (p *Writer) hasCopy(file *schema.Window) bool {
	if file.Result == nil || !IsCopy(file.ResultPath) || !filepath.IsLocal(file.ResultPath) {
		return false
	}

	path := filepath.Join(p.logDir(), file.ResultPath)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if record := recordIn(file); record != nil && outfile.Same(record.ResultPath(p.logDir()), path) {
		return false
	}

	data, err := schema.ReadText(path)
	return err == nil && isSameJSON(data, file.Result)
}

func isSameJSON(a, b []byte) bool {
	var compactA, compactB bytes.Buffer
	if json.Compact(&compactA, a) != nil || json.Compact(&compactB, b) != nil {
		return false
	}
	return compactA.String() == compactB.String()
}
