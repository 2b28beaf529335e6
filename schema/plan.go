package schema

// Plan says what a run measures.
type Plan struct {
	Targets []Target `json:"targets"`
	GPUs    []GPU    `json:"gpus"`

	// JobGPUs has an entry for each host on which GPUs are given by the job's indexes, or the job's are known.
	JobGPUs []JobGPUs `json:"job_gpus,omitempty"`

	Source        string   `json:"source,omitempty"` // the form of JOB that gave it
	Name          string   `json:"name,omitempty"`
	FrontendType  string   `json:"frontend_type,omitempty"`
	PublicURL     string   `json:"public_url,omitempty"` // where clients connect; no path
	Concurrencies []int    `json:"concurrencies,omitempty"`
	BenchmarkType string   `json:"benchmark_type,omitempty"`
	PowerPort     int      `json:"power_port,omitempty"`
	WantsPower    bool     `json:"wants_power,omitempty"` // the recipe turns telemetry on
	Unverified    bool     `json:"unverified,omitempty"`  // targets may be missing or wrong; Warnings says why
	Warnings      []string `json:"warnings,omitempty"`

	ClientNode string `json:"-"` // where srt-slurm runs the client, if a recipe says so
}

// Servers lists the targets that are frontends or workers.
func (p Plan) Servers() (servers []Target) {
	for _, t := range p.Targets {
		if IsServerRole(t.Role) {
			servers = append(servers, t)
		}
	}
	return servers
}

// WorkersWithoutGPUs lists the workers that a measurement of the plan's GPUs leaves out.
func (p Plan) WorkersWithoutGPUs() (workers []string) {
	seen := map[string]bool{}
	for _, g := range p.GPUs {
		seen[g.Worker] = true
	}

	for _, t := range p.Servers() {
		if t.Role != RoleFrontend && !seen[t.Worker] {
			seen[t.Worker] = true
			workers = append(workers, t.Worker)
		}
	}
	return workers
}

// Target is one endpoint to scrape.
type Target struct {
	URL    string `json:"url"` // safe to print; without a path, the scraper finds one
	Role   string `json:"role"`
	Worker string `json:"worker"` // such as decode-1
	Rank   int    `json:"rank"`

	Host   string `json:"host,omitempty"`
	Direct bool   `json:"direct,omitempty"` // a worker that clients reach without a frontend
	Engine string `json:"engine,omitempty"` // if the job names it
	Why    string `json:"why,omitempty"`

	// SecretURL is URL with its credentials, if it has any. It is never stored.
	SecretURL string `json:"-"`

	// These say how to tell that it is ready, and are not stored.
	MetricsOnly bool `json:"-"` // a router's port for metrics, which has no other routes
	Follower    bool `json:"-"` // a process that takes no requests of its own
	Unlisted    bool `json:"-"` // added to a described deployment, so its frontend may not count it as a worker
}

// GPU assigns one GPU to one worker. A GPU that workers share has an entry for each.
type GPU struct {
	Host string `json:"host"`
	// Index is the one that the host's exporter gives the GPU. While that is unknown it is negative, and another for each GPU.
	Index  int    `json:"index"`
	Role   string `json:"role"`
	Worker string `json:"worker"`

	JobIndex *int   `json:"job_index,omitempty"` // its place among the job's GPUs on the host, if it was given so
	UUID     string `json:"uuid,omitempty"`      // if it was given so

	WorkerIndex int  `json:"-"`
	Process     int  `json:"-"` // the rank of the worker's process that uses it
	HetGroup    *int `json:"-"`
}

// Located reports whether the GPU's index is known.
func (g GPU) Located() bool { return g.Index >= 0 }

// JobGPUs says which GPUs of a host the job holds.
type JobGPUs struct {
	Host string `json:"host"`
	// Indexes are the node's, in the job's order. They are nil if nothing gave them.
	Indexes []int `json:"indexes"`
	// Source is what told the job's GPUs, such as SLURM_JOB_GPUS. Without one, the job's indexes are taken for the node's.
	Source string `json:"source,omitempty"`
}

// CountFromZero reports whether the job's indexes are also the node's, as far as is known.
func (j JobGPUs) CountFromZero() bool {
	for place, index := range j.Indexes {
		if index != place {
			return false
		}
	}
	return true
}
