package status

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"srtscope/internal/procid"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// maxWindowBytes is far above any window's file.
const maxWindowBytes = 4 << 20

type openWindow struct {
	id      string
	startNS int64
	load    string
}

// addWindow names the window that was opened last, of those that are open.
func (l *look) addWindow(status *schema.Status, a attempt) error {
	if status.State == schema.CaptureFinished {
		return nil
	}

	records, warnings, err := window.ReadRecords(l.dir)
	if err != nil {
		return err
	}
	l.warnings = append(l.warnings, warnings...)

	var lastOpenedNS int64
	for _, r := range records {
		lastOpenedNS = max(lastOpenedNS, r.RecordedNS)
	}

	open := l.openInPackage(len(records) > 0)
	for _, r := range records {
		if r.Status != schema.WindowRunning {
			continue
		}
		diedInIt := status.State == schema.CaptureDead && r.RecordedNS == lastOpenedNS
		if diedInIt || procid.Check(r.Process) != procid.Gone {
			open = append(open, openWindow{r.ID, r.RecordedNS, givenLoad(r.Concurrency, r.Labels)})
		}
	}

	sinceNS := a.sinceNS
	if a.sidecars[0].standsIn() && l.power.manifest != nil {
		sinceNS = schema.Nanoseconds(l.power.manifest.StartedUnix)
	}
	for _, w := range open {
		if w.startNS >= sinceNS {
			sinceNS = w.startNS
			status.Window = &w.id
			status.WindowLoad = w.load
			status.WindowAgeS = l.ageS(w.startNS)
		}
	}
	return nil
}

// givenLoad describes what is known of a window before its client has written a result.
func givenLoad(concurrency int, labels map[string]string) string {
	var load string
	if concurrency > 0 {
		load = fmt.Sprintf("c=%d", concurrency)
	}
	return strings.TrimSpace(load + " " + reason.LabelText(labels))
}

// openInPackage returns the running windows of power/windows/, but for the copies of records.
func (l *look) openInPackage(hasRecords bool) (open []openWindow) {
	dir := l.powerPath(schema.WindowsDir)
	entries, _ := os.ReadDir(dir) // most directories have none
	for _, entry := range entries {
		id, isJSON := strings.CutSuffix(entry.Name(), ".json")
		info, err := entry.Info()
		if !isJSON || strings.HasPrefix(id, ".") || err != nil || info.Size() > maxWindowBytes {
			continue
		}

		var w schema.Window
		data, err := schema.ReadText(filepath.Join(dir, entry.Name()))
		if err != nil || json.Unmarshal(data, &w) != nil { // a client may be writing it
			continue
		}
		isCopy := hasRecords && len(w.Record) > 0
		if w.Status == schema.WindowRunning && !isCopy {
			open = append(open, openWindow{id, schema.Nanoseconds(w.StartUnix), givenLoad(w.Concurrency, nil)})
		}
	}
	return open
}
