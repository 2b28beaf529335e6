package powerlog

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/engine"
	"srtscope/internal/reason"
)

// rowPlace is a reading whose time may not be the true one yet.
type rowPlace struct {
	card    *Card // nil before the first
	reading int
	seconds float64 // as it was read
}

// addRow takes the parser's cells. Without a line end, the last of them may be cut.
func (p *parser) addRow(at moment, dated, hasEnd bool) error {
	columns, cells := p.layout.Columns, p.cells
	dated = dated && (p.last.card == nil || at.local == p.source.localTimes)
	malformed := func(card *Card, expected, found string) {
		p.malformed(card, at, dated, expected, found)
	}

	if len(cells) < columns.count || len(withoutEmptyEnd(cells)) > columns.count {
		malformed(nil, fmt.Sprintf("%d cells", columns.count), strings.Join(cells, ", "))
		return nil
	}
	index, id, expected := p.nameOfRow()
	if expected != "" {
		malformed(nil, expected, strings.Join(cells, ", "))
		return nil
	}

	card := p.cardOfRow(index, id)
	p.countRow(card)
	identity, err := p.log.placeOfIdentity(card, id)
	if err != nil {
		return err
	}

	power := columns.powerCell(cells)
	watts, isNumber := parseWatts(power)
	switch {
	case !dated:
		malformed(card, "a time such as 2026/01/02 03:04:05.165", cells[columns.time])
	case isBlank(power):
		p.addReading(card, at, audit.Reading{Watts: math.NaN(), UUID: identity})
	case !isNumber || !engine.IsReading(engine.GPUPower, watts):
		malformed(card, "watts such as 76.10 W", power)
	default:
		p.source.hasReadings = true
		p.addReading(card, at, audit.Reading{Watts: watts, UUID: identity})
		if hasEnd {
			p.addModel(card)
			p.addStatus(card)
		}
	}
	return nil
}

// nameOfRow returns the row's index, or noIndex, and its identity. If it names no GPU, expected says what it lacks.
func (p *parser) nameOfRow() (index int, id identity, expected string) {
	cell := func(place int) string {
		if place == absent || isBlank(p.cells[place]) {
			return ""
		}
		return p.cells[place]
	}
	id = identity{uuid: cell(p.layout.uuid), bus: cell(p.layout.bus)}

	if p.layout.index == absent {
		if p.layout.namesGPUs() && id == (identity{}) {
			expected = "the name of a GPU"
		}
		return noIndex, id, expected
	}

	index, err := strconv.Atoi(strings.TrimSuffix(cell(p.layout.index), ".0")) // as pandas writes a column that has a blank
	if err != nil || index < 0 {
		return noIndex, id, "a GPU index"
	}
	return index, id, ""
}

// cardOfRow returns the card of that name, which is new unless the row's node has it.
//
// Rows go by their index, so that two cards under one are noticed, unless the user tells them apart by their identities.
func (p *parser) cardOfRow(index int, id identity) *Card {
	key := cardKey{index: index}
	if index == noIndex || (p.log.opts.Named.hasIdentities() && id != identity{}) {
		key = cardKey{index: noIndex, identity: id}
	}

	nodeName := p.file.Node
	if p.layout.host != absent && p.cells[p.layout.host] != "" {
		nodeName = p.cells[p.layout.host]
	}
	node := p.log.node(nodeName)
	node.NameIsMadeUp = p.file.NodeIsMadeUp && nodeName == p.file.Node

	card := node.byKey[key]
	if card == nil {
		card = &Card{Device: audit.Device{Host: node.Name}, loggedIndex: index}
		node.byKey[key] = card
		node.Cards = append(node.Cards, card)
	}
	return card
}

// countRow also notes where the file's rows of a card begin.
func (p *parser) countRow(card *Card) {
	card.rows++
	if _, seen := p.firstOf[card]; seen {
		p.pastFirstRound = true
		return
	}

	card.inFirstRound = card.inFirstRound || !p.pastFirstRound
	card.sources = append(card.sources, p.source)
	p.firstOf[card] = firstRow{reading: len(card.Readings), status: len(card.statuses)}
}

// placeOfIdentity returns that among a card's identities, and adds one that is new.
func (l *Log) placeOfIdentity(card *Card, id identity) (int32, error) {
	if place := slices.IndexFunc(card.identities, id.mayBe); place >= 0 {
		return int32(place), nil
	}

	l.names++
	if l.names > maxNames {
		return 0, fmt.Errorf("the rows name over %d GPUs: "+
			"check that the columns are what the header or --power-log-columns says", maxNames)
	}
	card.identities = append(card.identities, id)
	card.UUIDs = append(card.UUIDs, id.uuid)
	return int32(len(card.identities) - 1), nil
}

// mayBe allows for a part that one of them lacks.
func (id identity) mayBe(other identity) bool {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	return agree(id.uuid, other.uuid) && agree(id.bus, other.bus)
}

// addReading keeps the line in Seq, for the messages about order.
func (p *parser) addReading(card *Card, at moment, reading audit.Reading) {
	reading.Unix = at.seconds
	reading.Seq = int32(p.line)
	card.Readings = append(withRoom(card.Readings, p.firstOf[card].reading, p.shareRead()), reading)

	place := rowPlace{card, len(card.Readings) - 1, at.seconds}
	p.damage.dateUndated(p.last, place)
	p.last = place
	p.source.localTimes = at.local
}

func (p *parser) addModel(card *Card) {
	if place := p.layout.model; card.Model == "" && place != absent && !isBlank(p.cells[place]) {
		card.Model = strings.ToValidUTF8(p.cells[place], "?")
	}
}

// addStatus keeps the rest of the row of the card's last reading, if that is its first in a second.
func (p *parser) addStatus(card *Card) {
	if !p.layout.hasStatus() {
		return
	}
	reading := card.Readings[p.last.reading]
	if count := len(card.statuses); count > 0 && inOneSecond(card.statuses[count-1].unix, reading.Unix) {
		return
	}

	s := status{unix: reading.Unix, watts: reading.Watts, reading: int32(p.last.reading)}
	for i, place := range p.layout.status {
		s.values[i] = float32(math.NaN())
		if place != absent {
			s.values[i] = parseStatus(p.cells[place])
		}
	}
	card.statuses = append(withRoom(card.statuses, p.firstOf[card].status, p.shareRead()), s)
}

// shareRead is above 1 for a pipe.
func (p *parser) shareRead() float64 { return float64(p.readBytes) / float64(p.fileBytes) }

// withRoom makes room in a full list for the rest of the file, from what its share so far gave: the items from first on.
// Growing by steps would leave the readings of a long log with a third more memory than they need.
func withRoom[T any](list []T, first int, shareRead float64) []T {
	const (
		enoughToTell = 1000
		margin       = 1.01
		maxFactor    = 32
	)

	fromFile := len(list) - first
	if len(list) < cap(list) || fromFile < enoughToTell || shareRead > 1 {
		return list
	}

	expected := float64(fromFile) * min(margin/shareRead, maxFactor)
	room := max(int(expected)-fromFile, len(list)/16)
	return append(make([]T, 0, len(list)+room), list...)
}

func (p *parser) malformed(card *Card, at moment, dated bool, expected, found string) {
	seen := fmt.Sprintf("%s:%d: expected %s, not %.60q", p.file.Path, p.line, expected, found)
	if p.source.firstFault == "" {
		p.source.firstFault = seen
	}

	detail := reason.LogRowMalformed.Detailf("%s", seen)
	if dated {
		p.damage.add(card, at.seconds, p.last, detail)
	} else {
		p.damage.addUndated(card, detail)
	}
}
