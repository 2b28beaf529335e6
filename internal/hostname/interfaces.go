package hostname

import (
	"regexp"
	"strings"
	"unicode"
)

// interfaceSuffix is what sites add to a node's name for one of its other interfaces.
var interfaceSuffix = regexp.MustCompile(`(?i)^([^.]+)-(?:ib|eth|hsn|mgmt|bmc|ipmi|idrac|ilo)\d*(\.|$)`)

// WithoutInterface returns gpu01.site for gpu01-ib0.site, and for the other usual names of a node's interfaces.
func WithoutInterface(host string) string {
	return interfaceSuffix.ReplaceAllString(host, "$1$2")
}

// Extends reports whether a is b with a further word, as gpu01-data is gpu01. It may then be an interface of b.
func Extends(a, b string) bool {
	word, found := strings.CutPrefix(Key(a), Key(b)+"-")
	return found && strings.IndexFunc(word, unicode.IsLetter) == 0
}
