package sidecar

import (
	"srtscope/internal/procid"
)

// siblings reads the capture.json files of the other shards of a sidecar's attempt.
//
// A requeued job keeps its id and its log directory, so the count of restarts tells its attempts apart.
// No time is compared, since the nodes' clocks may differ. Each look opens the directory and
// the files anew, which is what makes NFS ask its server.
type siblings struct {
	dir          string
	jobID        string
	restartCount int
	shards       int

	settled map[string]bool // files that need no further look
}

// sibling is another shard, as its capture.json shows it.
type sibling struct {
	index int
	leads bool
	// scraped means that it has asked each of its targets once.
	scraped  bool
	finished bool
	killed   bool // known only of a shard on this node
	file     string
}

func (s sibling) running() bool { return !s.finished && !s.killed }

func newSiblings(opts Options) *siblings {
	return &siblings{
		dir:          opts.Scraper.Dir,
		jobID:        opts.getenv("SLURM_JOB_ID"),
		restartCount: opts.restartCount(),
		shards:       opts.Shard.Count,
		settled:      map[string]bool{},
	}
}

// look returns the shards of this attempt. It leaves out those that it cannot read just now.
func (s *siblings) look() (found []sibling) {
	for name, capture := range readCaptures(s.dir, s.settled) {
		var shard Shard
		isShard := shard.Set(capture.Shard) == nil && shard.Count == s.shards
		if !isShard || capture.JobID != s.jobID || capture.RestartCount != s.restartCount {
			s.settled[name] = true
			continue
		}

		found = append(found, sibling{
			index:    shard.Index,
			leads:    capture.LeadsShards,
			scraped:  capture.Usage != nil, // a shard first rewrites its file after its first scrapes
			finished: capture.StoppedNS != nil,
			killed:   procid.Check(capture.Process) == procid.Gone,
			file:     name,
		})
	}
	return found
}

// forget leaves a shard out of later looks.
func (s *siblings) forget(shard sibling) { s.settled[shard.file] = true }
