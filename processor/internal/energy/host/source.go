// Package host turns the readings of a node's own sensors into the energy of its CPUs, and of the whole node.
// It adds only what engine's table of parts allows, and counts each node once. docs/details/cpu-and-node-energy.md states its rules.
package host

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
)

// Source is one witness of one node: a host target in one attempt, or the node's rows in a CPU package.
type Source struct {
	Names
	// host is what a package calls it.
	host string
	// Label names it in messages.
	Label string
	// IsScraped means that its readings lie in the capture, and so share any damage to that.
	IsScraped bool

	sensors []*sensor // in order of appearance
	byKey   map[engine.HostSensor]*sensor
}

// sensor has readings only if its part adds to a figure.
type sensor struct {
	engine.HostSensor
	counter counter
	gauge   gauge
}

// Add takes a sensor's value, which was read at some time in the tookS before unix.
func (s *Source) Add(of engine.HostSensor, unix, tookS, value float64) {
	if s.byKey[of] == nil {
		if s.byKey == nil {
			s.byKey = map[engine.HostSensor]*sensor{}
		}
		s.byKey[of] = &sensor{HostSensor: of}
		s.sensors = append(s.sensors, s.byKey[of])
	}

	switch {
	case of.Part.AddsTo == 0 || !maybe.Known(value) || value < 0:
	case of.Part.IsCounter:
		s.byKey[of].counter.add(count{unix: unix, tookS: tookS, joules: value})
	case value > 0: // a meter that does not work reads 0
		s.byKey[of].gauge.add(unix, value)
	}
}

// tellsOf reports whether any of its sensors has to do with a total, even if none adds to it.
func (s *Source) tellsOf(total engine.HostTotal) bool {
	return slices.ContainsFunc(s.sensors, func(sensor *sensor) bool {
		return (sensor.Part == engine.WholeNode) == (total == engine.NodeTotal)
	})
}

// energy returns a total of the source's node. It is unknown unless that of every sensor in it is known.
func (s *Source) energy(total engine.HostTotal, w *window.Window) Energy {
	if lacking := s.partsWithoutTotal(); total == engine.CPUTotal && lacking != "" {
		return unknownFor(reason.HostOnlyParts.Detailf("%s gives no CPU's whole power, only %s", s.Label, lacking))
	}

	sum := Energy{Amount: stats.Exactly(0)}
	for _, sensor := range s.addends(total) {
		part := sensor.energy(s.nameOf(sensor), w)
		if !part.Known() {
			return part
		}

		sum.Amount = sum.Plus(part.Amount)
		for _, limit := range part.Limits {
			sum.limit(limit)
		}
	}
	return sum
}

func (s *sensor) energy(name string, w *window.Window) Energy {
	if s.Part.IsCounter {
		return s.counter.energy(s.Part, name, w)
	}
	return s.gauge.energy(s.Part, name, w)
}

func (s *Source) nameOf(sensor *sensor) string {
	switch sensor.Part {
	case engine.WholeNode:
		return s.Label
	case engine.GraceSocket:
		return fmt.Sprintf("socket %s of %s", sensor.Place, s.Label)
	}
	return fmt.Sprintf("zone %s of %s", sensor.Place, s.Label)
}

// addends returns the sensors whose sum is a total.
func (s *Source) addends(total engine.HostTotal) (addends []*sensor) {
	for _, candidate := range s.sensors {
		if candidate.Part.AddsTo == total && !slices.ContainsFunc(s.sensors, candidate.repeats) {
			addends = append(addends, candidate)
		}
	}
	return addends
}

// repeats reports whether s measures again what another sensor of its source does.
func (s *sensor) repeats(other *sensor) bool {
	switch {
	case s.Part.IsCounter && other.Part == engine.GraceSocket: // a node has one kind of CPU
		return true
	case s.Part != other.Part:
		return false
	case s.IsMMIO != other.IsMMIO:
		return s.IsMMIO
	}
	return s.IsDie && !other.IsDie && s.Package == other.Package
}

// partsWithoutTotal names what a source reports of CPUs whose whole power it does not report, or returns "".
func (s *Source) partsWithoutTotal() string {
	hasPackage := slices.ContainsFunc(s.sensors, func(sensor *sensor) bool { return sensor.Part == engine.RAPLPackage })
	hasSocket := slices.ContainsFunc(s.sensors, func(sensor *sensor) bool { return sensor.Part == engine.GraceSocket })

	names := map[string]bool{}
	for _, sensor := range s.sensors {
		lacksTotal := !hasPackage && !hasSocket && sensor.Part != engine.WholeNode
		if sensor.Part.Within == engine.GraceSocket && !hasPackage { // each socket needs its own
			lacksTotal = s.byKey[engine.HostSensor{Part: engine.GraceSocket, Place: sensor.Place}] == nil
		}
		if lacksTotal {
			names[sensor.Part.Name] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(names)), ", and ")
}
