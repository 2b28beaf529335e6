// Package tachometer reads the list of endpoints that srt-slurm writes for its own scraper.
// docs/details/jobs.md says which parts of it are trusted.
package tachometer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"srtscope/launcher/internal/textfile"
)

const remedy = "give the tachometer_config.toml that srt-slurm wrote, or --recipe in its place"

// document is the file as it is written.
type document struct {
	Endpoints []entry `toml:"endpoints"`
}

// Read reads the file at path.
func Read(path string) (*List, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*List, error) {
	if line := findLongEntry(string(data)); line > 0 {
		return nil, fmt.Errorf("%s:%d: expected [[endpoints]] within every %d KiB: %s", path, line, maxEntryBytes>>10, remedy)
	}

	var doc document
	if err := toml.Unmarshal(data, &doc); err != nil {
		return nil, decodeError(path, err)
	}

	list := newList(path)
	locate := func(index int, err error) error {
		wrong, _ := errors.AsType[keyError](err)
		return fmt.Errorf("%s:%d: %w: %s", path, findLine(string(data), index, wrong.key), err, remedy)
	}
	for i, e := range doc.Endpoints {
		if err := list.add(e); err != nil {
			return nil, locate(i, err)
		}
		if doubt := e.doubt(); doubt != nil && list.doubt == nil {
			list.doubt = locate(i, doubt)
		}
	}
	if len(list.processes) == 0 {
		return nil, fmt.Errorf(`%s:1: no worker is listed: expected [[endpoints]] with filter = "backend": %s`, path, remedy)
	}
	return list, nil
}

// wrongType matches the decoder's message that names Go's types.
var wrongType = regexp.MustCompile(`^cannot decode TOML (.+?) into .*`)

func decodeError(path string, err error) error {
	line := 1
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = located.Position()
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	cause = wrongType.ReplaceAllString(cause, "this key cannot hold a TOML $1")
	return fmt.Errorf("%s:%d: %.200s: %s", path, line, cause, remedy)
}

var entryHeader = regexp.MustCompile(`^\s*\[\[\s*"?endpoints"?\s*\]\]`)

// maxEntryBytes is over twice an entry with the most GPUs that a node may have. The decoder's time grows with the square of a table's keys.
const maxEntryBytes = 64 << 10

// findLongEntry returns the line at which an entry outgrows maxEntryBytes, or 0.
func findLongEntry(text string) int {
	size := 0
	for i, line := range strings.Split(text, "\n") {
		if entryHeader.MatchString(line) {
			size = 0
		}
		size += len(line) + 1
		if size > maxEntryBytes {
			return i + 1
		}
	}
	return 0
}

// findLine returns the line of a key in the entry with that index, else the entry's first. The decoder keeps no positions.
func findLine(text string, index int, key string) int {
	current := -1
	header := 1
	for i, line := range strings.Split(text, "\n") {
		if entryHeader.MatchString(line) {
			current++
			if current == index {
				header = i + 1
			}
		}
		name, _, _ := strings.Cut(line, "=")
		if current == index && strings.Trim(name, " \t\"'") == key {
			return i + 1
		}
	}
	return header
}
