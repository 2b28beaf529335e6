package fetch

import (
	"bytes"
	"net/url"
	"strings"
)

const (
	// maxServerText bounds what a server can put into a record or the log through a header.
	maxServerText = 500

	// Shorter secrets are not hidden: one such as "test" may be a part of a metric's name, and "1" of any message.
	minHiddenInBody    = 8
	minHiddenInMessage = 4
)

// secrets are what an endpoint sends, and a server may repeat: in a Location, or in a label that lists its options.
type secrets []string

func secretsOf(l location, apiKey string) secrets {
	all := secrets{apiKey} // a password is sent only encoded
	shown := l.shown.Query()
	for name, values := range l.secret.Query() {
		if values[0] != shown.Get(name) {
			all = append(all, values[0], url.QueryEscape(values[0]))
		}
	}
	return all
}

// presentable makes a message, of which a server may have chosen a part, short and free of secrets.
func (s secrets) presentable(message string) string { return s.shorten(message, minHiddenInMessage) }

// hideInHeader is for a value that is stored, in which a short secret is left as in a body.
func (s secrets) hideInHeader(value string) string { return s.shorten(value, minHiddenInBody) }

func (s secrets) shorten(text string, minLength int) string {
	hidden := []byte(text)
	s.hide(hidden, minLength, func(_, _ []byte) bool { return false })
	return strings.ToValidUTF8(string(hidden[:min(len(hidden), maxServerText)]), "")
}

func (s secrets) hideInBody(body []byte) { s.hide(body, minHiddenInBody, isInName) }

// hide writes stars over each secret that has at least minLength bytes, unless it is spared for the text around it.
func (s secrets) hide(text []byte, minLength int, isSpared func(before, after []byte) bool) {
	for _, secret := range s {
		if len(secret) < minLength {
			continue
		}
		for rest := text; ; {
			at := bytes.Index(rest, []byte(secret))
			if at < 0 {
				break
			}
			before, after := rest[:at], rest[at+len(secret):]
			if !isSpared(before, after) {
				copy(rest[at:], strings.Repeat("*", len(secret)))
			}
			rest = after
		}
	}
}

// isInName spares the names of metrics if the key is a word such as llamacpp.
func isInName(before, after []byte) bool {
	return bytes.HasSuffix(before, []byte("_")) || bytes.HasPrefix(after, []byte("_")) || bytes.HasPrefix(after, []byte(":"))
}
