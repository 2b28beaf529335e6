// Package hostname compares the names and addresses of hosts by their text. It resolves nothing.
package hostname

import (
	"net/netip"
	"strings"
)

// Same reports whether a and b spell one host. Case does not count, nor does a domain that only one of them has.
func Same(a, b string) bool {
	addressA, isAddressA := address(a)
	addressB, isAddressB := address(b)
	if isAddressA || isAddressB {
		return addressA == addressB
	}

	nameA, domainA, _ := strings.Cut(strings.TrimSuffix(a, "."), ".")
	nameB, domainB, _ := strings.Cut(strings.TrimSuffix(b, "."), ".")
	oneDomain := domainA == "" || domainB == "" || strings.EqualFold(domainA, domainB)
	return strings.EqualFold(nameA, nameB) && oneDomain
}

// Key is equal for hosts that are the Same, and for few others.
func Key(host string) string {
	if address, isAddress := address(host); isAddress {
		return address.String()
	}
	name, _, _ := strings.Cut(host, ".")
	return strings.ToLower(name)
}

// IsAddress reports whether host is an IP address.
func IsAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// IsLoopback reports whether host means the machine on which it is used.
func IsLoopback(host string) bool {
	address, _ := address(host)
	return address.IsLoopback()
}

var localhost = netip.MustParseAddr("127.0.0.1")

// address gives one address for all the usual spellings of localhost.
func address(host string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(host)
	if strings.EqualFold(host, "localhost") || address.IsUnspecified() || address == netip.IPv6Loopback() {
		return localhost, true
	}
	return address.Unmap(), err == nil
}
