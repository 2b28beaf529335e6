package powerwindow

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"srtscope/internal/atomicfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// runningWindow is a file of the package whose status is running.
type runningWindow struct {
	path   string
	keys   map[string]any // another writer's are kept
	record *window.Record // nil if a client wrote the window
}

// Interrupt marks the running windows in dir whose client has ended. hasEnded gets nil for a window without a record.
func Interrupt(dir, reason string, hasEnded func(*window.Record) bool) error {
	var errs []error
	for _, w := range readRunning(dir) {
		if !hasEnded(w.record) {
			continue
		}

		w.keys["status"] = schema.WindowInterrupted
		w.keys["reason"] = reason
		errs = append(errs, atomicfile.WriteJSON(w.path, filepath.Dir(dir), w.keys))
	}
	return errors.Join(errs...)
}

// Withdraw takes the running windows of other sidecars' commands out of a package that is about to be final.
// They would leave it invalid for good. Their records stay.
func Withdraw(dir, ownSidecar string) error {
	var errs []error
	for _, w := range readRunning(dir) {
		if w.record != nil && w.record.Sidecar != "" && w.record.Sidecar != ownSidecar {
			errs = append(errs, os.Remove(w.path))
		}
	}
	return errors.Join(errs...)
}

func readRunning(dir string) (windows []runningWindow) {
	entries, _ := os.ReadDir(dir) // without the folder there are none
	for _, entry := range entries {
		w := runningWindow{path: filepath.Join(dir, entry.Name())}
		if !entry.Type().IsRegular() || filepath.Ext(w.path) != ".json" {
			continue
		}

		data, err := schema.ReadText(w.path)
		if err != nil || json.Unmarshal(data, &w.keys) != nil || w.keys["status"] != schema.WindowRunning {
			continue // the audit reports a file that is no window
		}

		var file schema.Window
		if json.Unmarshal(data, &file) == nil {
			w.record = recordIn(&file)
		}
		windows = append(windows, w)
	}
	return windows
}
