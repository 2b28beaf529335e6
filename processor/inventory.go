package processor

import (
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
			Intervals: intervals(server),
			Restarts:  restarts(server),
		})
	}

	for _, gpu := range p.measuredGPUs() {
		inventory.GPUs = append(inventory.GPUs, run.GPU{
			Package: gpu.pkg,
			Host:    gpu.Host,
			Index:   int64(gpu.Index),
			Workers: gpu.Workers,
			FirstNS: schema.Nanoseconds(gpu.Readings[0].Unix),
			LastNS:  schema.Nanoseconds(gpu.Readings[len(gpu.Readings)-1].Unix),
		})
	}
	return inventory
}

type measuredGPU struct {
	energy.GPU
	pkg int // its place among the packages
}

// measuredGPUs returns the packages' expected GPUs that have readings, or those that count in the log.
func (p *pass) measuredGPUs() (gpus []measuredGPU) {
	var fleets []energy.Fleet
	for _, pkg := range p.logs.packages {
		fleets = append(fleets, pkg.fleet)
	}
	if p.logs.log != nil {
		fleets = []energy.Fleet{p.logs.log.everCounted()}
	}

	for place, fleet := range fleets {
		for _, gpu := range fleet {
			if len(gpu.Readings) > 0 {
				gpus = append(gpus, measuredGPU{gpu, place})
			}
		}
	}
	return gpus
}

// readings returns the Run's Readings.
func (p *pass) readings() func([]run.Reading, int) []run.Reading {
	gpus := p.measuredGPUs()
	return func(list []run.Reading, gpu int) []run.Reading {
		originNS := schema.Nanoseconds(gpus[0].Readings[0].Unix)
		for _, r := range gpus[gpu].Readings {
			reading := run.Reading{Tick: int64(r.Seq), TimestampNS: schema.Nanoseconds(r.Unix), Watts: r.Watts}
			if p.logs.log != nil {
				reading.Tick = run.TickByTime(reading.TimestampNS, originNS)
			}
			if isRepeat := len(list) > 0 && list[len(list)-1].Tick == reading.Tick; !isRepeat { // only the first of a tick is drawn
				list = append(list, reading)
			}
		}
		return list
	}
}

func intervals(server *stats.Server) (list []run.Interval) {
	for _, schedule := range server.Schedules() {
		list = append(list, run.Interval(schedule))
	}
	return list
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
