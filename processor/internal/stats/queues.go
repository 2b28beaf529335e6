package stats

import (
	"sort"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
)

// queueReading is one scrape of one endpoint. Counts of requests fit the smaller float.
type queueReading struct {
	timestampNS      int64
	running, waiting float32
	kvUsage          float64
}

func (s *serverWindow) addQueues(point signals.Point) {
	isNew := len(s.queues) == 0 || point.TimestampNS > s.queues[len(s.queues)-1].timestampNS
	if !isNew || !s.window.HasTimedRequests() {
		return
	}
	s.queues = append(s.queues, queueReading{
		timestampNS: point.TimestampNS,
		running:     float32(point.Values[engine.Running]),
		waiting:     float32(point.Values[engine.Waiting]),
		kvUsage:     point.Values[engine.KVUsage],
	})
}

// State is the workers that generate tokens, at one moment. What is unknown is NaN.
type State struct {
	Running, Waiting float64
	KVUsage          float64 // the mean over engines
}

func unknownState() State { return State{maybe.Unknown, maybe.Unknown, maybe.Unknown} }

// StateIn returns a function that gives the state at a time in w, by each process's last scrape before it.
// The state is unknown if a process has no such scrape within three intervals. It follows Finish.
func (ss *Servers) StateIn(w *window.Window) func(atNS int64) State {
	var generating []*process
	processes := ss.processes(w)
	role := generatingRole(processes)
	for _, p := range processes {
		if p.role == role {
			generating = append(generating, p)
		}
	}

	return func(atNS int64) State {
		state := unknownState()
		var engines float64
		for _, p := range generating {
			seen, reading := p.lastReading(w, atNS)
			if seen == nil {
				return unknownState()
			}

			state.Running = maybe.Add(state.Running, float64(reading.running))
			state.Waiting = maybe.Add(state.Waiting, float64(reading.waiting))
			if maybe.Known(reading.kvUsage) {
				state.KVUsage = maybe.Add(state.KVUsage, reading.kvUsage*seen.kvEngines)
				engines += seen.kvEngines
			}
		}
		state.KVUsage /= engines
		return state
	}
}

// lastReading returns nil if the process has no recent one.
func (p *process) lastReading(w *window.Window, atNS int64) (*serverWindow, queueReading) {
	for _, s := range p.servers {
		seen := s.windows[w]
		next := sort.Search(len(seen.queues), func(i int) bool { return seen.queues[i].timestampNS > atNS })
		if next > 0 && float64(atNS-seen.queues[next-1].timestampNS)/1e9 <= MaxGapIntervals*s.intervalS(atNS) {
			return seen, seen.queues[next-1]
		}
	}
	return nil, queueReading{}
}
