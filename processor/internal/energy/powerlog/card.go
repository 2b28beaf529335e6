package powerlog

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"sort"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

const noIndex = -1

// identity is what tells a card from every other, as far as the log has it.
type identity struct {
	uuid, bus string
}

func (id identity) String() string { return cmp.Or(id.uuid, id.bus) }

// cardKey is the name under which rows are gathered: an index, or else an identity.
type cardKey struct {
	index int
	identity
}

// Card is the rows that a log has under one GPU's name.
type Card struct {
	// Device has the readings. A UUID that the log does not give is "".
	audit.Device
	// Indexed means that Index is the log's own, and not only the card's place in it.
	Indexed bool
	// Model is "" unless the log has a column for it.
	Model string
	// Dropped counts the rows that have no power, or repeat a time.
	Dropped int

	loggedIndex int
	identities  []identity // one for each of UUIDs
	sources     []*source
	rows        int // the malformed ones too
	// inFirstRound means that it had a row before any card of its file had two.
	inFirstRound bool

	statuses []status
	damage   []damage
	blanks   []float64 // the times of the rows without power
	twins    []twin

	betterOffsetsS *[]float64 // nil until a hint needs them
}

// twin is a row that was dropped for having the time of another, and that may be of a second card.
type twin struct {
	unix     float64
	identity int32
}

// status is what a row says beside power. One is kept for each second, as an exporter would give them.
type status struct {
	unix, watts float64
	values      [len(statusColumns)]float32
	reading     int32 // its place among the card's readings, until it has its true time
}

// String names the card as the log does, and so tells it from all others.
func (c *Card) String() string {
	if name := c.identities[0].String(); !c.Indexed && name != "" {
		return fmt.Sprintf("GPU %s of %s", name, c.Host)
	}
	return c.Device.String()
}

// Name returns what --gpus takes for the card.
func (c *Card) Name() string {
	if name := c.identities[0].String(); !c.Indexed && name != "" {
		return name
	}
	return fmt.Sprint(c.Index)
}

func (c *Card) paths() string {
	var paths []string
	for _, s := range c.sources {
		paths = append(paths, s.path)
	}
	return strings.Join(paths, " or ")
}

// becomeDamage is for a card that is only a garbled name.
func (c *Card) becomeDamage() {
	c.sources[0].damage = append(c.sources[0].damage, c.damage...)
	for _, reading := range c.Readings {
		detail := reason.LogRowMalformed.Detailf("%s has a row of a GPU %s, which its other rows do not know", c.paths(), c.strayName())
		c.sources[0].damage = append(c.sources[0].damage, damage{from: reading.Unix, to: reading.Unix, Detail: detail})
	}
}

func (c *Card) strayName() string {
	if c.loggedIndex != noIndex {
		return fmt.Sprint(c.loggedIndex)
	}
	return fmt.Sprintf("%.60q", c.identities[0])
}

// HasStatus reports whether the log says more of the card than its power.
func (c *Card) HasStatus() bool { return len(c.statuses) > 0 }

// ForgetStatus frees all but the power.
func (c *Card) ForgetStatus() { c.statuses = nil }

// Points yields the card's first row of each second, as an exporter's scrape would have it.
func (c *Card) Points() iter.Seq[signals.GPUPoint] {
	if c.HasStatus() {
		return c.statusPoints
	}
	return c.powerPoints
}

func (c *Card) statusPoints(yield func(signals.GPUPoint) bool) {
	for _, s := range c.statuses {
		point := c.point(s.unix, s.watts)
		for i, column := range statusColumns {
			point.Values[column.signal] = float64(s.values[i])
		}
		if !yield(point) {
			return
		}
	}
}

func (c *Card) powerPoints(yield func(signals.GPUPoint) bool) {
	for i, reading := range c.Readings {
		if i > 0 && math.Floor(reading.Unix) == math.Floor(c.Readings[i-1].Unix) {
			continue
		}
		if !yield(c.point(reading.Unix, reading.Watts)) {
			return
		}
	}
}

func (c *Card) point(unix, watts float64) signals.GPUPoint {
	point := signals.GPUPoint{
		GPU:        signals.GPU{Host: c.Host, Index: c.Index, UUID: c.UUIDs[0]},
		MidpointNS: schema.Nanoseconds(unix),
	}
	for signal := range point.Values {
		point.Values[signal] = maybe.Unknown
	}
	point.Values[signals.PowerW] = watts
	return point
}

// BlanksIn counts the rows without power in a span.
func (c *Card) BlanksIn(span window.Span) int {
	return len(within(c.blanks, span, func(unix float64) float64 { return unix }))
}

// within returns the part of a sorted list that lies in a span, or on its bounds.
func within[T any](list []T, span window.Span, timeOf func(T) float64) []T {
	first := sort.Search(len(list), func(i int) bool { return timeOf(list[i]) >= span.From })
	end := sort.Search(len(list), func(i int) bool { return timeOf(list[i]) > span.To })
	return list[first:max(first, end)]
}

func (c *Card) readingsIn(span window.Span) []audit.Reading {
	return within(c.Readings, span, func(r audit.Reading) float64 { return r.Unix })
}

func (c *Card) twinsIn(span window.Span) []twin {
	return within(c.twins, span, func(t twin) float64 { return t.unix })
}
