package tachometer

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"srtscope/launcher/internal/deploy"
)

// entry is one of the file's endpoints.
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

	id.worker, err = m.number("worker_index")
	if err != nil {
		return id, err
	}
	id.rank, err = m.number("worker_process")
	return id, err
}
