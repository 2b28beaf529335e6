package energy

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// GPU is one GPU of a deployment, with its readings, which may be none.
type GPU struct {
	*audit.Device
	// Roles and Workers are those that use it.
	Roles   []string
	Workers []string

	// Logged is set for a GPU of a power log.
	Logged *Logged
}

// Logged is what only a GPU of a power log has.
type Logged struct {
	// Name is that for messages. It also stands in for a UUID, which a log may lack.
	Name string
	// Unchosen means that it counts only because the log has it.
	Unchosen bool
}

func (g GPU) String() string {
	if g.Logged != nil {
		return g.Logged.Name
	}
	return g.Device.String()
}

// Key returns that under which stats.GPUs has the GPU.
func (g GPU) Key() string {
	if g.Logged != nil {
		return g.Logged.Name
	}
	return g.UUID()
}

// UUID returns the GPU's first UUID, or "".
func (g GPU) UUID() string { return cmp.Or(g.UUIDs...) }

// Role returns the one role that uses the GPU, or nil.
func (g GPU) Role() *string { return only(g.Roles) }

// Worker returns the one worker that uses the GPU, or nil.
func (g GPU) Worker() *string { return only(g.Workers) }

func only(names []string) *string {
	if len(names) != 1 {
		return nil
	}
	return &names[0]
}

// Fleet is the GPUs of a deployment, or some of them.
type Fleet []GPU

// FleetOfPackage returns the GPUs that a power package expects. workerName gives the name under which the figures have one of its workers.
func FleetOfPackage(report *audit.Report, workerName func(string) string) (fleet Fleet) {
	if report.Manifest == nil {
		return nil
	}

	for _, expected := range report.Manifest.ExpectedDevices {
		gpu := GPU{Device: report.Device(expected.Host, expected.Index)}
		if gpu.Device == nil {
			gpu.Device = &audit.Device{Host: expected.Host, Index: expected.Index}
		}
		for _, a := range expected.Assignments {
			gpu.assign(a.Role, workerName(fmt.Sprintf("%s-%d", a.Role, a.Worker)))
		}
		slices.Sort(gpu.Workers)
		fleet = append(fleet, gpu)
	}
	return fleet
}

func (g *GPU) assign(role, worker string) {
	if !slices.Contains(g.Roles, role) {
		g.Roles = append(g.Roles, role)
	}
	if !slices.Contains(g.Workers, worker) {
		g.Workers = append(g.Workers, worker)
	}
}

// Slot is where a GPU sits.
type Slot struct {
	Host  string
	Index int
}

// FleetOfPlan returns the planned GPUs or, if there are none, all that an exporter reported. They have no readings.
func FleetOfPlan(planned []schema.GPU, reported []signals.GPU) (fleet Fleet) {
	places := map[Slot]int{}
	gpuIn := func(slot Slot) *GPU {
		if _, known := places[slot]; !known {
			places[slot] = len(fleet)
			fleet = append(fleet, GPU{Device: &audit.Device{Host: slot.Host, Index: slot.Index}})
		}
		return &fleet[places[slot]]
	}

	for _, p := range planned {
		gpu := gpuIn(Slot{p.Host, p.Index})
		gpu.assign(p.Role, p.Worker)
		if p.UUID != "" {
			gpu.UUIDs = []string{p.UUID}
		}
	}
	for _, r := range reported {
		slot := Slot{r.Host, r.Index}
		if _, known := places[slot]; known || len(planned) == 0 {
			gpuIn(slot).UUIDs = []string{r.UUID}
		}
	}
	return fleet
}

// Keys returns that of each GPU.
func (f Fleet) Keys() (keys []string) {
	for _, gpu := range f {
		keys = append(keys, gpu.Key())
	}
	return keys
}

// Places returns the host of each GPU, for each worker that uses it.
func (f Fleet) Places() (places []stats.Place) {
	for _, gpu := range f {
		for _, worker := range gpu.Workers {
			name := stats.WorkerName{Role: stats.RoleOfWorker(worker), Worker: worker}
			places = append(places, stats.Place{WorkerName: name, Host: gpu.Host})
		}
	}
	return places
}

// ByWorker returns the workers in the order of their first GPU, and the GPUs of each.
func (f Fleet) ByWorker() (workers []string, gpus map[string]Fleet) {
	gpus = map[string]Fleet{}
	for _, gpu := range f {
		for _, worker := range gpu.Workers {
			if gpus[worker] == nil {
				workers = append(workers, worker)
			}
			gpus[worker] = append(gpus[worker], gpu)
		}
	}
	return workers, gpus
}

// Finder finds the GPUs of a fleet. One that it lacks has no roles and no workers.
type Finder struct {
	byUUID map[string]GPU
	bySlot map[Slot]GPU
}

// NewFinder returns that of a fleet.
func NewFinder(fleet Fleet) *Finder {
	f := &Finder{byUUID: map[string]GPU{}, bySlot: map[Slot]GPU{}}
	for _, gpu := range fleet {
		f.byUUID[gpu.Key()] = gpu
		f.bySlot[Slot{gpu.Host, gpu.Index}] = gpu
	}
	return f
}

// In returns the GPU that sits in a slot.
func (f *Finder) In(slot Slot) GPU { return f.bySlot[slot] }

// Of prefers the UUID, since a package and a capture may spell a host differently.
func (f *Finder) Of(reported signals.GPU) GPU {
	if gpu, found := f.byUUID[reported.UUID]; found && reported.UUID != "" {
		return gpu
	}
	return f.In(Slot{reported.Host, reported.Index})
}
