package powerlog

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxRange is far above the GPUs of a node.
const maxRange = 256

var (
	// busID has the domain, which may be left out, and the rest.
	busID = regexp.MustCompile(`^(?:([[:xdigit:]]{4,8}):)?([[:xdigit:]]{2}:[[:xdigit:]]{2}\.[[:xdigit:]])$`)
	// amdUUID matches a whole one. NVIDIA's have a prefix, and so may be cut short.
	amdUUID = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

func isUUID(text string) bool {
	return strings.HasPrefix(strings.ToUpper(text), "GPU-") || amdUUID.MatchString(text)
}

// Name is one GPU of --gpus.
type Name struct {
	// Node is "" for a name that holds on every node, or on whichever has it.
	Node  string
	index int
	identity
}

// Names is the GPUs that the user has named.
type Names []Name

// IndexName names a GPU by its index.
func IndexName(index int) Name { return Name{index: index} }

// UUIDName names a GPU by its UUID, or the start of that. "" names none.
func UUIDName(uuid string) Name { return Name{index: noIndex, identity: identity{uuid: uuid}} }

// ParseNames takes lists such as 0,1 or 4-7, UUIDs and bus ids. After NODE: the rest of a list is of that node alone.
func ParseNames(lists []string) (names Names, err error) {
	for _, list := range lists {
		node := ""
		for _, field := range strings.Split(list, ",") {
			field = strings.TrimSpace(field)
			if before, after, hasNode := strings.Cut(field, ":"); hasNode && !busID.MatchString(field) {
				node, field = before, after
			}

			parsed := parseName(field)
			if len(parsed) == 0 {
				return nil, fmt.Errorf("expected indexes such as 0,1 or 4-7, UUIDs or bus ids, perhaps after NODE:, not %.60q", field)
			}
			for _, name := range parsed {
				name.Node = node
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// parseName returns nothing for a field that is no name.
func parseName(field string) (names Names) {
	switch {
	case isUUID(field):
		return Names{UUIDName(field)}
	case busID.MatchString(field):
		return Names{{index: noIndex, identity: identity{bus: field}}}
	}

	firstText, lastText, isRange := strings.Cut(field, "-")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := strconv.Atoi(firstText)
	last, lastErr := strconv.Atoi(lastText)
	if firstErr != nil || lastErr != nil || last-first >= maxRange {
		return nil
	}
	for offset := range max(last-first+1, 0) {
		names = append(names, IndexName(first+offset))
	}
	return names
}

// IsIndex reports whether the name tells a GPU only from the others of its node.
func (n Name) IsIndex() bool { return n.index != noIndex }

func (n Name) String() string {
	if n.IsIndex() {
		return strconv.Itoa(n.index)
	}
	return n.identity.String()
}

func (names Names) hasIdentities() bool {
	return slices.ContainsFunc(names, func(n Name) bool { return !n.IsIndex() })
}

// Find returns the cards that a name may mean. In a log of one GPU, without a column for its name, any index means that.
func (n *Node) Find(name Name) (cards []*Card) {
	for _, card := range n.Cards {
		if slices.ContainsFunc(card.identities, name.matches) {
			cards = append(cards, card)
		}
		if name.IsIndex() && (card.loggedIndex == name.index || (card.loggedIndex == noIndex && len(n.Cards) == 1)) {
			cards = append(cards, card)
		}
	}

	// A whole UUID may also be the start of another.
	isWhole := func(card *Card) bool { return name.uuid != "" && strings.EqualFold(card.UUIDs[0], name.uuid) }
	if place := slices.IndexFunc(cards, isWhole); place >= 0 {
		return cards[place : place+1]
	}
	return cards
}

func (n Name) matches(id identity) bool {
	if n.uuid != "" {
		return strings.HasPrefix(strings.ToUpper(id.uuid), strings.ToUpper(n.uuid))
	}
	return n.bus != "" && plainBus(n.bus) == plainBus(id.bus)
}

// plainBus spells a bus id in one way: nvidia-smi gives its domain eight digits, and lspci four or none.
func plainBus(text string) string {
	parts := busID.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return text
	}
	return strings.TrimLeft(parts[1], "0") + ":" + parts[2]
}
