// Package tachometer reads the list of endpoints that srt-slurm writes for its own scraper.
// docs/details/jobs.md says which parts of it are trusted.
package tachometer

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/textfile"
)

const remedy = "give the tachometer_config.toml that srt-slurm wrote, or --recipe in its place"

// document is the file as it is written.
type document struct {
	Endpoints []entry `toml:"endpoints"`
}

// entry is one of its endpoints.
type entry struct {
	URL    string              `toml:"url"`
	Filter string              `toml:"filter"`
	Node   metadata            `toml:"node_metadata"`
	GPUs   map[string]metadata `toml:"gpu_metadata"`
}

// metadata holds text as srt-slurm writes it, and may hold numbers once a person has edited it.
type metadata map[string]any

// keyError is a wrong or missing value in an entry.
type keyError struct {
	key      string
	expected string
}

func (e keyError) Error() string { return e.key + ": expected " + e.expected }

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

// endpoint is the URL of an entry.
type endpoint struct {
	deploy.Address
	path string
}

// bareIPv6 matches a URL whose address has no brackets, as earlier versions of srt-slurm write it.
var bareIPv6 = regexp.MustCompile(`^http://([[:xdigit:]]*:[[:xdigit:]:.]+)(:\d+/)`)

func (e entry) endpoint() (endpoint, error) {
	text := bareIPv6.ReplaceAllString(strings.TrimSpace(e.URL), "http://[$1]$2")
	if u, err := url.Parse(text); err == nil && u.Scheme == "http" {
		if address, ok := deploy.ParseAddress(u.Host); ok {
			return endpoint{address, u.Path}, nil
		}
	}
	return endpoint{}, keyError{"url", "one such as http://node01:8000/metrics"} // not quoted: it may hold a password
}

// doubt returns why a server of the entry may be left out of the plan, or asked at another path, or nil.
func (e entry) doubt() error {
	switch strings.ToLower(e.Filter) {
	case "backend", "frontend":
		if url, _ := e.endpoint(); url.path != deploy.UsualPath && url.path != deploy.TRTLLMPath {
			return keyError{"url", fmt.Sprintf("the path %s or %s, since no other is used", deploy.UsualPath, deploy.TRTLLMPath)}
		}
	case "dcgm", "node_exporter":
	default:
		if e.Node["worker_role"] != nil || e.Node["frontend_index"] != nil {
			return keyError{"filter", fmt.Sprintf(`"backend" or "frontend", not %.40q, so this server is left out`, e.Filter)}
		}
	}
	return nil
}

func (m metadata) text(key string) string {
	if m[key] == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(m[key]))
}

func (m metadata) number(key string) (int, error) {
	n, err := strconv.Atoi(m.text(key))
	if err != nil || n < 0 || n > math.MaxInt32 {
		return 0, keyError{key, fmt.Sprintf("a whole number from 0, not %.40q", m.text(key))}
	}
	return n, nil
}

func (m metadata) hostname() (string, error) {
	host := m.text("hostname")
	if !deploy.IsHost(host) {
		return "", keyError{"hostname", fmt.Sprintf("a node's name, not %.40q", host)}
	}
	return host, nil
}

// processID names a process, in a backend's metadata and in a GPU's.
type processID struct {
	role         string
	worker, rank int
}

func (m metadata) processID() (id processID, err error) {
	id.role = m.text("worker_role")
	if !slices.Contains(deploy.WorkerRoles, id.role) {
		return id, keyError{"worker_role", fmt.Sprintf("one of %s, not %.40q", strings.Join(deploy.WorkerRoles, ", "), id.role)}
	}
	if id.worker, err = m.number("worker_index"); err != nil {
		return id, err
	}
	id.rank, err = m.number("worker_process")
	return id, err
}
