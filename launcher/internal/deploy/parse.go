package deploy

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"srtscope/internal/distinct"
)

// MaxGPUsPerNode is far above any real node's.
const MaxGPUsPerNode = 256

var hostName = regexp.MustCompile(`^\w[\w.-]*$`)

// IsHost reports whether text is a host name or an IP address, and so safe in a URL.
func IsHost(text string) bool {
	address, err := netip.ParseAddr(text)
	return hostName.MatchString(text) || (err == nil && address.Zone() == "")
}

// ParseAddress parses HOST:PORT, which may be written as an http URL.
func ParseAddress(text string) (Address, bool) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "http://")
	host, portText, splitErr := net.SplitHostPort(strings.TrimSuffix(text, "/"))
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || portErr != nil || port == 0 || !IsHost(host) {
		return Address{}, false
	}
	return Address{host, int(port)}, true
}

// ParseConcurrencies parses a list such as 4x16x64, "4 16" or 4,16. Repeats count once.
func ParseConcurrencies(text string) (list []int, err error) {
	for _, field := range fields(text, "xX") {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("expected positive whole numbers such as 4,16,64 or 4x16x64, not %.40q", field)
		}
		list = append(list, n)
	}
	return distinct.Of(list), nil
}

var errNoIndex = fmt.Errorf("expected GPU indexes below %d such as 0,1 or 0-3", MaxGPUsPerNode)

// ParseGPUs parses a list such as 0,1 or 0-3.
func ParseGPUs(text string) (list []int, err error) {
	for _, field := range fields(text, "") {
		firstText, lastText, isRange := strings.Cut(field, "-")
		if !isRange {
			lastText = firstText
		}
		first, firstErr := strconv.Atoi(firstText)
		last, lastErr := strconv.Atoi(lastText)
		if firstErr != nil || lastErr != nil || first > last || last >= MaxGPUsPerNode {
			return nil, fmt.Errorf("%w, not %.40q", errNoIndex, field)
		}

		for index := first; index <= last; index++ {
			if slices.Contains(list, index) {
				return nil, fmt.Errorf("expected each GPU once, not GPU %d twice", index)
			}
			list = append(list, index)
		}
	}
	return list, nil
}

// fields splits a list at spaces, commas and brackets.
func fields(text, moreSeparators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",[]"+moreSeparators, r)
	})
}
