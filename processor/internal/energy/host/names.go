package host

import (
	"slices"
	"strings"

	"srtscope/internal/hostname"
)

// Names are the ways in which one node is called, the most telling first. No name is ever resolved.
type Names []name

type name struct {
	kind nameKind
	text string
	// isLoose marks a name that may be a container's or a file's, and so does not prove that two nodes differ.
	isLoose bool
}

// nameKind is the same for names that can be compared.
type nameKind int

const (
	hostName nameKind = iota
	address
	// local is "this node". Its text is the sidecar's host.
	local
	// controller is a BMC that an exporter asks over the network. Its name may be any node's.
	controller
	// logged is the name of a power log that is not named after a host.
	logged
)

// NamesOf returns the names of a host, as seen from a sidecar's. Either may be "".
func NamesOf(host, sidecarHost string) Names {
	host = strings.TrimSpace(host)
	switch {
	case host == "":
		return nil
	case hostname.Same(host, "localhost"):
		return append(LooseNamesOf(sidecarHost), name{kind: local, text: sidecarHost})
	case hostname.IsAddress(host):
		return Names{{kind: address, text: host}}
	}
	return Names{{kind: hostName, text: hostname.WithoutInterface(host)}}
}

// LooseNamesOf returns the names of a node that calls itself so. To call itself localhost says nothing.
func LooseNamesOf(host string) Names {
	if hostname.Same(host, "localhost") {
		return nil
	}
	names := NamesOf(host, "")
	for i := range names {
		names[i].isLoose = true
	}
	return names
}

// NamesOfController returns the names of the node whose BMC is at a host.
func NamesOfController(host string) Names {
	return Names{{kind: controller, text: hostname.WithoutInterface(host)}}
}

// String returns the first name.
func (n Names) String() string {
	if len(n) == 0 || n[0].text == "" {
		return "localhost"
	}
	return n[0].text
}

// IsLocal reports whether the node is reached as localhost.
func (n Names) IsLocal() bool { return n.hasKind(local) }

func (n Names) hasKind(kind nameKind) bool {
	return slices.ContainsFunc(n, func(own name) bool { return own.kind == kind })
}

// isLoopback also holds for 127.0.0.2 and its like, which tell simulated nodes apart.
func (n Names) isLoopback() bool {
	return slices.ContainsFunc(n, func(own name) bool { return own.kind == local || hostname.IsLoopback(own.text) })
}

// meets reports whether one of the names and one of the others are so related.
func (n Names) meets(other Names, related func(a, b name) bool) bool {
	return slices.ContainsFunc(n, func(a name) bool {
		return slices.ContainsFunc(other, func(b name) bool { return related(a, b) })
	})
}

// contradict reports whether the names prove that these are two nodes.
func (n Names) contradict(other Names) bool {
	return n.meets(other, func(a, b name) bool { return a.differs(b) && !a.isLoose && !b.isLoose })
}

// areApart is contradict, with each address of the loopback taken for a node of its own.
func (n Names) areApart(other Names) bool {
	return n.contradict(other) || (n.isLoopback() && other.isLoopback())
}

// key is the same for names that are the same.
func (a name) key() string { return hostname.Key(a.text) }

func (a name) isSame(b name) bool {
	return (a.kind == local) == (b.kind == local) && hostname.Same(a.text, b.text)
}

// differs is false for names that cannot be compared.
func (a name) differs(b name) bool {
	return a.kind == b.kind && !a.isSame(b) && !hostname.Extends(a.text, b.text) && !hostname.Extends(b.text, a.text)
}
