// Package exporter reads the power of each GPU out of an exporter's body.
package exporter

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// Sources of a body, beside srt-dcgm's own.
const (
	External  = "external"
	Simulated = "simulated"
)

// Reading is one GPU's power.
type Reading struct {
	Index int
	UUID  string // "" only from an exporter that need not give one
	Watts float64
	// Metric is the name that it was served under.
	Metric string
}

// Body is what an exporter's answer gives of the wanted GPUs.
type Body struct {
	Source   string              // that of its Node
	Exporter *engine.GPUExporter // nil if the answer has no GPU
	Readings []Reading
	// MeasuredWith has the wanted GPUs whose power is part of another wanted GPU's, and that one's index.
	MeasuredWith map[int]int

	Dropped []schema.Detail
	// Caveats are warnings about the readings that were kept.
	Caveats []schema.Detail
}

// Covered counts the wanted GPUs whose power is in the readings.
func (b Body) Covered() int { return len(b.Readings) + len(b.MeasuredWith) }

// IsAgent reports whether a Source is srt-dcgm.
func IsAgent(source string) bool { return source == agentSource(engine.SourceDCGM) || IsNVML(source) }

// IsNVML reports whether a Source is srt-dcgm reading NVML.
func IsNVML(source string) bool { return source == agentSource(engine.SourceNVML) }

func agentSource(library string) string { return fmt.Sprintf("srt-dcgm (%.20s)", library) }

// Select returns the readings of the wanted GPUs, in that order.
func (n *Node) Select(wanted []int) Body {
	b := Body{Source: n.Source, Exporter: n.exporter, MeasuredWith: map[int]int{}, Dropped: slices.Clone(n.faults)}
	if n.unreadable || !b.acceptNumbering(n, wanted) {
		return b
	}

	owners := n.measuredWith()
	for _, index := range wanted {
		owner, isPart := owners[index]
		switch {
		case !isPart:
			b.read(index, n.gpus[index])
		case slices.Contains(wanted, owner):
			b.MeasuredWith[index] = owner
		default:
			b.drop(reason.PartOfCard, "GPU %d has no power of its own, since GPU %d reports that of their whole card", index, owner)
		}
	}

	for _, index := range slices.Sorted(maps.Keys(owners)) {
		if owner := owners[index]; slices.Contains(wanted, owner) && !slices.Contains(wanted, index) {
			b.Caveats = append(b.Caveats, reason.PowerOfWholeCard.Detailf(
				"the power of GPU %d is that of its whole card, which also holds GPU %d", owner, index))
		}
	}
	return b
}

func (b *Body) drop(why *reason.Reason, format string, args ...any) {
	b.Dropped = append(b.Dropped, why.Detailf(format, args...))
}

// acceptNumbering takes GPUs without indexes only if all are wanted, since the total is then right in any order.
func (b *Body) acceptNumbering(n *Node, wanted []int) bool {
	if !n.numberedHere || len(n.gpus) == 1 {
		return true
	}

	for index := range n.gpus {
		if !slices.Contains(wanted, index) {
			b.drop(reason.GPUsUnnumbered, "the exporter gives its %d GPUs no index, so the planned ones cannot be picked out", len(n.gpus))
			return false
		}
	}
	b.Caveats = append(b.Caveats, reason.GPUIndexesGuessed.Detail())
	return true
}

// read adds the reading of one GPU, or says why there is none.
func (b *Body) read(index int, lines gpuLines) {
	power := lines.of(engine.PowerW)
	readings := lines.readings(engine.PowerW)

	switch {
	case len(power) == 0 && b.Exporter == engine.AMDExporter:
		b.drop(reason.AMDPowerMissing, "GPU %d has no power", index)
	case len(power) == 0:
		b.drop(reason.PowerMetricMissing, "GPU %d has no %s", index, engine.GPUPower)
	case slices.ContainsFunc(power, func(s sample) bool { return s.MIG }):
		b.drop(reason.MIGUnsupported, "GPU %d is split by MIG, and a slice has no power of its own", index)
	case len(readings) == 0:
		b.drop(reason.InvalidPowerValue, "GPU %d reads %g W, which is blank or impossible", index, power[0].value)
	case !readings[0].hasSoundIdentity():
		b.drop(reason.GPUUUIDMissing, "GPU %d has no %s label", index, b.Exporter.IdentityLabels[0])
	case len(readings) > 1:
		b.drop(reason.DuplicatePowerMetric, "GPU %d has %d readings in one answer", index, len(readings))
	default:
		s := readings[0]
		b.Readings = append(b.Readings, Reading{Index: index, UUID: s.Identity, Watts: s.value, Metric: s.metric})
	}
}

func (s sample) hasSoundIdentity() bool {
	if s.Identity == "" {
		return !s.Exporter.NeedsLabels()
	}
	return !strings.ContainsFunc(s.Identity, unicode.IsControl)
}
