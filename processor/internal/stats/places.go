package stats

import (
	"slices"

	"srtscope/schema"
)

// WorkerName is a worker or frontend, as the figures call it.
type WorkerName struct{ Role, Worker string }

// Place is a host on which a worker has a GPU.
type Place struct {
	WorkerName
	Host string
}

// nameByPlace gives srt-slurm's servers, which have only an address, the names under
// which their GPUs are known. A server gets one if its role and host leave one worker.
func (ss *Servers) nameByPlace(foreign []*Server, places []Place) {
	workersAt := map[Place][]WorkerName{} // by role and host
	for _, place := range places {
		for _, key := range recordedPlaces(place) {
			if !slices.Contains(workersAt[key], place.WorkerName) {
				workersAt[key] = append(workersAt[key], place.WorkerName)
			}
		}
	}

	for _, s := range foreign {
		key := roleAndHost(s.Role, s.Host)
		if s.Role == schema.RoleFrontend {
			// Its record names no host. A true frontend has no GPU.
			if len(foreign) > 1 || !ss.signals.Infers(s.Endpoint) {
				continue
			}
			key.Host = ""
		}

		if workers := workersAt[key]; len(workers) == 1 {
			s.KnownAs = workers[0]
		}
	}
}

func roleAndHost(role, host string) Place { return Place{WorkerName{Role: role}, host} }

// recordedPlaces returns the roles and hosts under which a worker may stand in srt-slurm's records.
// They call an aggregate worker decode, or frontend if clients reach it directly.
func recordedPlaces(place Place) []Place {
	places := []Place{roleAndHost(place.Role, place.Host)}
	if place.Role == schema.RoleAgg {
		places = append(places, roleAndHost(schema.RoleDecode, place.Host), roleAndHost(schema.RoleFrontend, ""))
	}
	return places
}
