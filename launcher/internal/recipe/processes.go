package recipe

import (
	"srtscope/internal/engine"
	"srtscope/launcher/internal/deploy"
)

const (
	firstSysPort  = 7500
	firstHTTPPort = 6100
	httpPortStep  = 32
)

// layout is how a worker is cut into processes.
type layout struct {
	gpusEach     int // per process
	rankStep     int
	dataParallel bool
	allServeHTTP bool // not only the leader
}

func (r *Recipe) layout(w worker) layout {
	args, local := w.role.args, len(w.gpus)
	perNode := layout{gpusEach: local, rankStep: 1}
	size := func(key string) int { return args.Get(key).Int(1, 1, maxCount) }
	if r.engine == engine.SGLang {
		perNode.dataParallel = size("data-parallel-size") > 1 || size("dp-size") > 1
	}
	if r.engine != engine.VLLM || r.frontendType == deploy.VLLM || !args.Get("data-parallel-size").Present() {
		return perNode
	}
	if r.engineKeys.Get("dp_launch_mode").OneOf("per_node", "per_node", "per_gpu") == "per_gpu" {
		return layout{gpusEach: 1, rankStep: 1, dataParallel: true}
	}
	replica := size("tensor-parallel-size") * size("pipeline-parallel-size")
	if replica > local {
		return perNode
	}
	return layout{gpusEach: local, rankStep: local / replica, dataParallel: true, allServeHTTP: true}
}

func (r *Recipe) processes(workers []worker) (processes []deploy.Process) {
	httpPorts := map[string]int{} // given out, by node
	for _, w := range workers {
		l, rank := r.layout(w), 0
		for _, node := range w.nodes {
			for first := 0; first < len(w.gpus); first += l.gpusEach {
				p := deploy.Process{
					Role: w.role.name, Worker: w.index, Rank: rank, Host: node, SysPort: firstSysPort + len(processes),
					GPUs: w.gpus[first : first+l.gpusEach], DataParallel: l.dataParallel, HetGroup: w.hetGroup,
				}
				if rank == 0 || l.allServeHTTP {
					p.HTTPPort = firstHTTPPort + httpPortStep*httpPorts[node]
					httpPorts[node]++
				}
				processes, rank = append(processes, p), rank+l.rankStep
			}
		}
	}
	return processes
}
