package powerlog

import (
	"cmp"
	"fmt"
	"sort"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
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
