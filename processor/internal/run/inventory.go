package run

import (
	"cmp"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Inventory lists what was watched over the whole run.
type Inventory struct {
	Servers []Server `json:"servers,omitempty"`
	GPUs    []GPU    `json:"gpus,omitempty"` // the expected ones that have power readings
}

// Server is one endpoint of a worker or frontend.
type Server struct {
	URL    string `json:"url"`
	Role   string `json:"role"`
	Worker string `json:"worker"`
	Rank   *int64 `json:"rank"`
	// KnownAs is set if the figures have it under another name than Worker, which is then only its address.
	KnownAs string `json:"known_as,omitempty"`

	// Intervals has at least one, and another for each time that the plan changed.
	Intervals []Interval `json:"intervals"`
	Restarts  []Restart  `json:"restarts,omitempty"`
}

// Interval is the time that should lie between a server's scrapes, from some time on.
type Interval struct {
	SinceNS   int64   `json:"since_ns"`
	IntervalS float64 `json:"interval_s"`
}

// Restart is a scrape in which a server's counters fell.
type Restart struct {
	TimestampNS int64 `json:"timestamp_ns"`
	InWindow    bool  `json:"in_window"`
}

// GPU is one GPU of power.parquet, in one power package.
type GPU struct {
	Package int `json:"package,omitempty"` // counted from 0, in order of time

	Host    string   `json:"hostname"`
	Index   int64    `json:"gpu_index"`
	Workers []string `json:"workers,omitempty"`
	// FirstNS and LastNS are the times of its first and last reading.
	FirstNS int64 `json:"first_ns"`
	LastNS  int64 `json:"last_ns"`
}

// Name returns the role and the worker under which the figures have the server.
func (s Server) Name() (role, worker string) {
	if s.KnownAs == "" {
		return s.Role, s.Worker
	}
	return stats.RoleOfWorker(s.KnownAs), s.KnownAs
}

// WorkerOf returns the name under which the figures have a target, or "" if it is no server of the Inventory.
func (r *Run) WorkerOf(target schema.TargetSummary) string {
	for _, server := range cmp.Or(r.Inventory, &Inventory{}).Servers {
		if server.URL == target.URL && server.Worker == target.Worker {
			_, worker := server.Name()
			return worker
		}
	}
	return ""
}

// IntervalS returns the time that should lie between the server's scrapes.
func (s Server) IntervalS(atNS int64) float64 {
	intervalS := maybe.Unknown
	for i, interval := range s.Intervals {
		if i == 0 || interval.SinceNS <= atNS {
			intervalS = interval.IntervalS
		}
	}
	return intervalS
}

// TakeInventory returns the run's Inventory or, if none was stored, as much as the tables tell.
// That lacks restarts and the workers of a shared GPU, and has each server's own pace for its interval.
func (r *Run) TakeInventory() (*Inventory, error) {
	if r.Inventory != nil {
		return r.Inventory, nil
	}

	servers, err := r.serversInTables()
	if err != nil {
		return nil, err
	}
	gpus, err := r.gpusInTables()
	if err != nil {
		return nil, err
	}
	return &Inventory{Servers: servers, GPUs: gpus}, nil
}

func (r *Run) serversInTables() (servers []Server, err error) {
	seen := map[serverKey]bool{}
	for scrape, err := range rows[scrapeRow](r, schema.ScrapesTable) {
		if err != nil {
			return nil, err
		}
		server := scrape.server()
		if schema.IsServerRole(server.Role) && !seen[server.key()] {
			seen[server.key()] = true
			servers = append(servers, server)
		}
	}

	paces := make([]stats.Pace, len(servers))
	addInterval := func(server int, row schema.SignalRow) { paces[server].Add(maybe.Of(row.IntervalS)) }
	err = r.EachSignalRow(servers, addInterval, func(int) {})
	for i := range servers {
		servers[i].Intervals = []Interval{{IntervalS: paces[i].IntervalS()}}
	}
	return servers, err
}

func (r *Run) gpusInTables() (gpus []GPU, err error) {
	for row, err := range rows[schema.PowerRow](r, schema.PowerTable) {
		if err != nil {
			return nil, err
		}

		gpu := GPU{Host: row.Hostname, Index: row.GPUIndex, FirstNS: row.TimestampNS}
		if row.Worker != nil {
			gpu.Workers = []string{*row.Worker}
		}
		if len(gpus) == 0 || gpus[len(gpus)-1].key() != gpu.key() { // the rows of one GPU are neighbours
			gpus = append(gpus, gpu)
		}
		gpus[len(gpus)-1].LastNS = row.TimestampNS
	}
	return gpus, nil
}
