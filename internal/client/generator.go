package client

import (
	"cmp"
	"slices"
	"time"
)

// generator is one load generator.
type generator struct {
	// name, sign and bounds are for docs/clients.md.
	name   string
	sign   string // what recognizes looks for
	bounds string // where a window's bounds come from

	// Generators are asked in rising order. Leave it 0, unless the sign is
	// so common that other generators' results have it too.
	order      int
	recognizes func(object) bool
	// read gets the zone of times that name none.
	read func(o object, zone *time.Location) (Result, error)
}

// generators is filled by each generator's file, through register.
var generators []generator

func register(g generator) {
	generators = append(generators, g)
	slices.SortFunc(generators, func(a, b generator) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.name, b.name))
	})
}

// readObject reads one run. That of an unknown generator is read by the keys of the power contract.
func readObject(o object, zone *time.Location) (Result, error) {
	asContract := contractResult(o, zone)
	for _, g := range generators {
		if g.recognizes(o) {
			result, err := g.read(o, zone)
			result.Converted = !sameContractNumbers(result, asContract)
			return result, err
		}
	}
	return asContract, nil
}
