// Package jobfile reads the explicit description of a deployment given by --job.
package jobfile

import (
	"math"
	"strings"

	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/yamldoc"
	"srtscope/schema"
)

// Read reads the job file at path. Unlike a recipe it is ours alone, so an unknown key is an error.
func Read(path string) (*deploy.Deployment, error) {
	root, err := yamldoc.Read(path)
	if err != nil {
		return nil, err
	}
	if key := root.Get("resources").Or(root.Get("roles")); key.Present() {
		return nil, key.Failf("this is a key of srt-slurm's recipes: give such a file with --recipe")
	}

	root.Only("frontend", "concurrencies", "processes", "name")
	frontend := root.Get("frontend")
	frontend.Only("type", "endpoints")

	d := &deploy.Deployment{
		FrontendType: frontend.Get("type").OneOf("", deploy.FrontendTypes()...),
		Facts: schema.Plan{
			Source:        "job",
			Name:          root.Get("name").Text(""),
			Concurrencies: root.Get("concurrencies").Numbers(deploy.ParseConcurrencies),
		},
		Processes: readProcesses(root.Get("processes")),
		Frontends: readEndpoints(frontend.Get("endpoints")),
	}

	if err := root.Err(); err != nil {
		return nil, err
	}

	if len(d.Frontends) > 0 {
		d.Public = d.Frontends[0]
	} else if !d.Direct() {
		d.Warnf("%s: frontend.endpoints is empty, so no frontend is scraped", path)
	}

	d.Sort()
	noteGRPCWorkers(d, path)
	return d, nil
}

// noteGRPCWorkers lets a worker behind smg go without an http_port, as one that speaks only gRPC must.
func noteGRPCWorkers(d *deploy.Deployment, path string) {
	var names []string
	for i, p := range d.Processes {
		if d.FrontendType == deploy.SMG && p.Rank == 0 && p.HTTPPort == 0 {
			d.Processes[i].NoMetrics = true
			names = append(names, p.Name())
		}
	}
	if len(names) > 0 {
		d.Warnf("%s: workers without an http_port are taken to speak only gRPC, and are not scraped: %.200s",
			path, strings.Join(names, ", "))
	}
}

func readEndpoints(list yamldoc.Value) (addresses []deploy.Address) {
	for _, endpoint := range list.List() {
		address, ok := deploy.ParseAddress(endpoint.Text(""))
		if !ok {
			_ = endpoint.Failf("expected HOST:PORT, such as node01:8000") // not quoted: it may hold a password
		}
		addresses = append(addresses, address)
	}
	return addresses
}

func readProcesses(list yamldoc.Value) (processes []deploy.Process) {
	items := list.List()
	if len(items) == 0 {
		list.Expected("a list, with an entry for each process")
	}

	type identity struct {
		worker string
		rank   int
	}
	seen := map[identity]bool{}
	for _, item := range items {
		p := readProcess(item)
		id := identity{p.Name(), p.Rank}
		if seen[id] {
			_ = item.Failf("%s rank %d is listed twice: expected another worker or rank", p.Name(), p.Rank)
		}
		seen[id] = true
		processes = append(processes, p)
	}

	for i, p := range processes {
		if !seen[identity{p.Name(), 0}] {
			_ = items[i].Get("rank").Failf("%s has no leader: expected a process of rank 0", p.Name())
		}
	}
	return processes
}

func readProcess(item yamldoc.Value) deploy.Process {
	item.Only("role", "worker", "rank", "host", "sys_port", "http_port", "gpus", "data_parallel")
	p := deploy.Process{
		Role:         item.Get("role").OneOf("", deploy.WorkerRoles...),
		Worker:       item.Get("worker").Int(0, 0, math.MaxInt32),
		Rank:         item.Get("rank").Int(0, 0, math.MaxInt32),
		Host:         item.Get("host").Text(""),
		SysPort:      item.Get("sys_port").Port(),
		HTTPPort:     item.Get("http_port").Port(),
		DataParallel: item.Get("data_parallel").Bool(false),
	}
	if err := p.SetGPUs(item.Get("gpus").Joined()); err != nil {
		_ = item.Get("gpus").Failf("%v", err)
	}
	if !deploy.IsHost(p.Host) {
		item.Get("host").Expected("a host name or an IP address")
	}
	return p
}
