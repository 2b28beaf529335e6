package host

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Names are the ways in which one node is called. Sources spell a host as they please, and no name is ever resolved.
type Names []name

type name struct {
	kind nameKind
	text string
}

// nameKind is the same for names that can be compared: two of one kind that differ are of two nodes.
type nameKind int

const (
	hostName nameKind = iota
	address
	// loopback is "this node". Its text is the sidecar's host.
	loopback
	// controller is a BMC that an exporter asks over the network. Its name may be any node's.
	controller
	// logged is what a power log calls its node, which may be only the name of its file.
	logged
)

// interfaceSuffix is what sites add to a node's name for one of its other interfaces.
var interfaceSuffix = regexp.MustCompile(`^([^.]+)-(?:ib|eth|hsn|mgmt|bmc|ipmi|idrac|ilo)\d*(\.|$)`)

// NamesOf returns the names of a host, as seen from a sidecar's. Either may be "".
func NamesOf(host, sidecarHost string) Names {
	host = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(host)), ".")
	ip, err := netip.ParseAddr(host)

	switch {
	case host == "":
		return nil
	case host == "localhost" || host == "127.0.0.1" || ip == netip.IPv6Loopback() || ip.IsUnspecified():
		own := NamesOf(sidecarHost, "")
		return append(own, name{loopback, own.String()})
	case err == nil:
		return Names{{address, ip.Unmap().String()}}
	}
	return Names{{hostName, interfaceSuffix.ReplaceAllString(host, "$1$2")}}
}

// NamesOfController returns the names of the node whose BMC is at a host.
func NamesOfController(host string) Names { return namesOfKind(controller, host) }

func namesOfKind(kind nameKind, host string) Names {
	names := NamesOf(host, "")
	for i := range names {
		names[i].kind = kind
	}
	return names
}

// String returns the first name.
func (n Names) String() string {
	if len(n) == 0 || n[0].text == "" {
		return "localhost"
	}
	return n[0].text
}

// IsLocal reports whether the node is reached by loopback.
func (n Names) IsLocal() bool { return n.hasKind(loopback) }

func (n Names) hasKind(kind nameKind) bool {
	return slices.ContainsFunc(n, func(own name) bool { return own.kind == kind })
}

// mayBe reports whether the two have no names that can be compared.
func (n Names) mayBe(other Names) bool {
	return !slices.ContainsFunc(n, func(own name) bool { return other.hasKind(own.kind) })
}

// key is the same for names that may be the same.
func (a name) key() string {
	short, _, _ := strings.Cut(a.text, ".")
	if _, err := strconv.Atoi(short); err == nil { // an address has no domain
		return a.text
	}
	return short
}

// isSame takes a name without a domain for that name in any domain.
func (a name) isSame(b name) bool {
	if a.kind == loopback || b.kind == loopback {
		return a == b
	}
	return a.text == b.text || a.text == b.key() || a.key() == b.text
}
