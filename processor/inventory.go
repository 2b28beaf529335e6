package processor

import (
	"slices"

	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// inventory follows scan.
func (p *pass) inventory() *run.Inventory {
	inventory := &run.Inventory{}
	for _, server := range p.servers.All {
		inventory.Servers = append(inventory.Servers, run.Server{
			URL:       server.URL,
			Role:      server.Role,
			Worker:    server.Worker,
			Rank:      server.Rank,
			KnownAs:   otherName(server),
			Intervals: p.intervals(server),
			Restarts:  restarts(server),
		})
	}

	for _, gpu := range p.measuredGPUs() {
		inventory.GPUs = append(inventory.GPUs, run.GPU{
			Host:    gpu.Host,
			Index:   int64(gpu.Index),
			Workers: gpu.Workers,
			FirstNS: schema.Nanoseconds(gpu.Readings[0].Unix),
			LastNS:  schema.Nanoseconds(gpu.Readings[len(gpu.Readings)-1].Unix),
		})
	}
	return inventory
}

// measuredGPUs returns the package's expected GPUs that have readings.
func (p *pass) measuredGPUs() energy.Fleet {
	return slices.DeleteFunc(slices.Clone(p.logs.fleet), func(gpu energy.GPU) bool { return len(gpu.Readings) == 0 })
}

// readings returns the Run's Readings.
func (p *pass) readings() func([]run.Reading, int) []run.Reading {
	gpus := p.measuredGPUs()
	return func(list []run.Reading, gpu int) []run.Reading {
		for _, r := range gpus[gpu].Readings {
			list = append(list, run.Reading{Tick: int64(r.Seq), TimestampNS: schema.Nanoseconds(r.Unix), Watts: r.Watts})
		}
		return list
	}
}

func (p *pass) intervals(server *stats.Server) []run.Interval {
	intervals := []run.Interval{{SinceNS: 0, IntervalS: p.servers.IntervalS(server, 0)}}
	for _, startNS := range p.logs.capture.Starts() {
		intervalS := p.servers.IntervalS(server, startNS)
		if intervalS != intervals[len(intervals)-1].IntervalS {
			intervals = append(intervals, run.Interval{SinceNS: startNS, IntervalS: intervalS})
		}
	}
	return intervals
}

func otherName(server *stats.Server) string {
	if server.KnownAs.Worker == server.Worker {
		return ""
	}
	return server.KnownAs.Worker
}

func restarts(server *stats.Server) (list []run.Restart) {
	if server.Interleaved { // its counters fall without any
		return nil
	}
	for _, restart := range server.Restarts {
		list = append(list, run.Restart(restart))
	}
	return list
}
