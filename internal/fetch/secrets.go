package fetch

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
)

const (
	// maxServerText bounds what a server can put into a record or the log through a header.
	maxServerText = 500

	// Shorter secrets are not hidden: one such as "test" may be a part of any label, and "1" of any message.
	minHiddenInBody    = 8
	minHiddenInMessage = 4
)

var (
	declaration  = regexp.MustCompile(`^# (HELP|TYPE|UNIT) [\w:]+\s`) // up to the end of its metric's name
	textInSample = regexp.MustCompile(`"(\\.|[^"\\])*"|#.*`)          // a label's value, or a comment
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
	for _, secret := range s {
		if len(secret) >= minLength {
			hide(hidden, []byte(secret))
		}
	}
	return strings.ToValidUTF8(string(hidden[:min(len(hidden), maxServerText)]), "")
}

// hideInBody spares the names and values of samples, in which a key such as llamacpp or 12345678 stands by chance.
func (s secrets) hideInBody(body []byte) {
	for _, text := range s {
		secret := []byte(text)
		if len(secret) < minHiddenInBody || !bytes.Contains(body, secret) {
			continue
		}
		for line := range bytes.Lines(body) {
			if bytes.Contains(line, secret) {
				hideInLine(line, secret)
			}
		}
	}
}

func hideInLine(line, secret []byte) {
	if !isSample(line) {
		hide(line[len(declaration.Find(line)):], secret)
		return
	}
	for _, text := range textInSample.FindAll(line, -1) {
		hide(text, secret)
	}
}

func isSample(line []byte) bool {
	if len(line) > engine.MaxGlancedLine {
		return false
	}
	_, ok := exposition.ParseSample(string(bytes.TrimSpace(line)))
	return ok
}

// hide writes stars over each secret in text.
func hide(text, secret []byte) {
	for at := bytes.Index(text, secret); at >= 0; at = bytes.Index(text, secret) {
		copy(text[at:], strings.Repeat("*", len(secret)))
		text = text[at+len(secret):]
	}
}
