package sidecar

import (
	"encoding/json"
	"os"
	"path/filepath"

	"srtscope/schema"
)

// readCaptures returns the capture.json files in dir by their names, except those to skip and those that cannot be read just now.
func readCaptures(dir string, skip map[string]bool) map[string]schema.Capture {
	captures := map[string]schema.Capture{}
	names, _ := captureNames(dir) // the next look tries again
	for _, name := range names {
		if skip[name] {
			continue
		}
		if capture, err := readCapture(filepath.Join(dir, name)); err == nil {
			captures[name] = capture
		}
	}
	return captures
}

// captureNames lists the capture.json files in dir. With an error, it returns those that it came to.
func captureNames(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		segment, ok := schema.ParseSegment(entry.Name())
		if ok && segment.Stream == schema.StreamCapture {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func readCapture(path string) (capture schema.Capture, err error) {
	data, err := schema.ReadText(path)
	if err != nil {
		return capture, err
	}
	err = json.Unmarshal(data, &capture)
	return capture, err
}
