package tachometer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/engine"
	"srtscope/launcher/internal/deploy"
)

// List is what the file says of a job.
type List struct {
	path       string
	name       string
	processes  map[processID]*deploy.Process // Known is nil for one that only a GPU names
	frontends  []frontend
	powerPorts []int // of the GPU exporters, each once
	doubt      error // about the first entry that is not used as it is written

	workerAt map[deploy.Address]string
}

func newList(path string) *List {
	return &List{path: path, processes: map[processID]*deploy.Process{}, workerAt: map[deploy.Address]string{}}
}

// add ignores the entries of node_exporter and of other services.
func (l *List) add(e entry) error {
	runName := strings.TrimSuffix(e.Node.text("run_name"), "_"+e.Node.text("job_id"))
	l.name = cmp.Or(l.name, runName)

	switch strings.ToLower(e.Filter) {
	case "backend":
		return l.addBackend(e)
	case "frontend":
		return l.addFrontend(e)
	case "dcgm":
		return l.addExporter(e)
	}
	return nil
}

func (l *List) addBackend(e entry) error {
	url, err := e.endpoint()
	if err != nil {
		return err
	}
	host, err := e.Node.hostname()
	if err != nil {
		return err
	}
	p, err := l.process(e.Node, host)
	if err != nil {
		return err
	}

	if p.Known != nil && *p.Known != url.Address {
		return keyError{"url", fmt.Sprintf("one for each process, but %s rank %d is also at %s", p.Name(), p.Rank, p.Known)}
	}
	if other, taken := l.workerAt[url.Address]; taken && other != p.Name() {
		return keyError{"url", fmt.Sprintf("one for each worker, but %s is also at %s", other, url.Address)}
	}

	l.workerAt[url.Address] = p.Name()
	p.Known = &url.Address
	if url.path == deploy.TRTLLMPath {
		p.Engine = engine.TRTLLM
	}
	return nil
}

func (l *List) addFrontend(e entry) error {
	url, err := e.endpoint()
	if err != nil {
		return err
	}
	l.frontends = append(l.frontends, frontend{url, e.Node.text("hostname")})
	return nil
}

func (l *List) addExporter(e entry) error {
	url, err := e.endpoint()
	if err != nil || len(e.GPUs) == 0 {
		return err
	}
	l.powerPorts = distinct.Append(l.powerPorts, url.Port)

	host, err := e.Node.hostname()
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(e.GPUs)) {
		index, err := strconv.Atoi(key)
		if err != nil || index < 0 || index >= deploy.MaxGPUsPerNode {
			return keyError{fmt.Sprintf("%.40s", key), fmt.Sprintf("the index of a GPU, below %d", deploy.MaxGPUsPerNode)}
		}
		p, err := l.process(e.GPUs[key], host)
		if err != nil {
			return keyError{key, "the process that uses this GPU; " + err.Error()}
		}
		if at, listed := slices.BinarySearch(p.GPUs, index); !listed {
			p.GPUs = slices.Insert(p.GPUs, at, index)
		}
	}
	return nil
}

// process returns the process that m names, and adds it if it is new.
func (l *List) process(m metadata, host string) (*deploy.Process, error) {
	id, err := m.processID()
	if err != nil {
		return nil, err
	}
	if l.processes[id] == nil {
		l.processes[id] = &deploy.Process{Role: id.role, Worker: id.worker, Rank: id.rank, Host: host}
	}

	p := l.processes[id]
	if p.Host != host {
		return nil, keyError{"hostname", fmt.Sprintf("%s, where an earlier entry has %s rank %d", p.Host, p.Name(), p.Rank)}
	}
	return p, nil
}
