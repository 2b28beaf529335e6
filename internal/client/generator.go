package client

import (
	"cmp"
	"slices"
)

// generator is one load generator.
type generator struct {
	// id is the value of the column `client`.
	id string
	// name, sign, bounds and requests are for docs/reference/clients.md.
	name     string
	sign     string // what recognizes looks for
	bounds   string // where a window's bounds come from
	requests string // what makes the client record its requests

	// Generators are asked in rising order. Leave it 0, unless the sign is
	// so common that other generators' results have it too.
	order      int
	recognizes func(*run) bool
	// read need not fill in the requests: those in the run's list are taken afterwards.
	read func(*run) (Result, error)
	// options, if set, adds what the run tells of the client's options, and of the server's.
	options func(run *run, own, server options)
}

// generators is filled by each generator's file, through register.
var generators []generator

func register(g generator) {
	generators = append(generators, g)
	slices.SortFunc(generators, func(a, b generator) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.name, b.name))
	})
}

// unknownGenerator reads a result by vLLM's keys and the bounds of the power contract.
var unknownGenerator = generator{read: readContract, options: takeContractOptions}

func generatorOf(run *run) generator {
	for _, g := range generators {
		if g.recognizes(run) {
			return g
		}
	}
	return unknownGenerator
}

func resultOf(run *run) (Result, error) {
	g := generatorOf(run)
	result, err := g.read(run)
	if err != nil {
		return result, err
	}

	result.Client = g.id
	result.Converted = !sameContractNumbers(result, contractSummary(run))
	result.Options, result.ServerOptions = g.optionsOf(run)
	result.finish(&run.list)
	return result, nil
}

func (g generator) optionsOf(run *run) (own, server map[string]string) {
	if g.options == nil {
		return nil, nil
	}
	ownFound, serverFound := options{}, options{}
	g.options(run, ownFound, serverFound)
	return ownFound.orNil(), serverFound.orNil()
}

// maxModelBytes is far above the length of any model's name or path.
const maxModelBytes = 1024

// finish applies the rules that hold for every generator.
func (r *Result) finish(list *requestList) {
	r.Model = r.Model[:min(len(r.Model), maxModelBytes)]
	r.RequestRate = positive(r.RequestRate)
	r.dropPlaceholders()
	r.takeRequests(list)
}
