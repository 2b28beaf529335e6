package status

import (
	"net"
	"net/url"
)

// targetKey leaves out the URL's path, which the scraper may have had to find.
type targetKey struct {
	address, worker string
	rank            int
	// node tells apart the servers that sidecars on different nodes reach by the same loopback address.
	node string
}

func (s *sidecar) keyOf(rawURL, worker string, rank int) targetKey {
	key := targetKey{address: rawURL, worker: worker, rank: rank}
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Host == "" {
		return key
	}

	key.address = parsed.Host
	isLoopback := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	if isLoopback && s.shardCount == 1 { // shards have one plan between them
		key.node = s.Host
	}
	return key
}

// plannedByURL returns the planned targets by their URL, and by their address.
func (l *look) plannedByURL() map[string]targetKey {
	planned := map[string]targetKey{}
	for _, s := range l.sidecars {
		for _, t := range s.Plan.Targets {
			key := s.keyOf(t.URL, t.Worker, t.Rank)
			planned[t.URL] = key
			planned[key.address] = key
		}
	}
	return planned
}

// keyOfRecord knows srt-slurm's records, which name no worker, by their URL.
func (s *sidecar) keyOfRecord(h *history, planned map[string]targetKey) targetKey {
	if !h.Foreign {
		rank := 0
		if h.Rank != nil {
			rank = int(*h.Rank)
		}
		return s.keyOf(h.URL, h.Worker, rank)
	}

	for _, name := range []string{h.URL, h.Address} {
		if key, ok := planned[name]; ok {
			return key
		}
	}
	return targetKey{address: h.URL}
}
